#include "collision/hand/pick.h"

#include "collision/object/climbable.h"
#include "collision/object/joint.h"

// How near the links must be. A hand that arrived in its shape has not pressed them in.
#define CLOSING_RANGE 0.004F
#define LIFTING_RANGE 0.011F
#define UNCERTAIN_RANGE                                                                            \
    0.012F // What the other hand's full uncertainty adds, for the object that it holds.

#define PINCH_RADIUS 0.03F   // Around the line that two fingertips close along, in their arcs...
#define STILL_CLOSING 0.006F // ...while the finger is this much tighter than where it settled.

#define TRAVEL_PER_DEPTH 0.5F
#define SWIPE_SPEED 1.5F
#define KEPT_AWAY 0.08F     // How far a table may keep a fingertip from what it has closed on.
#define HANDLE_RADIUS 0.01F // The hollow of a controller's hand goes this far under the surface...
#define GRIP_SNAP_OPENING 0.8F // ...with the fingers opened by this share.

#define PART_ADVANTAGE 0.015F // For a controller. With fingers it is worth these many of them.
enum { PART_FINGERS = 2, LAST_RANK = 3 };

// One object, and the hand that might take it.
typedef struct {
    hand *hand;
    const query_set *near;
    object_slot object;
} candidate;

bool pick_joint_obeys(const collision_world *collision, object_slot slot) {
    const object_state *object = object_at(collision, slot);
    const joint_def *joint = joint_of(collision, slot);
    return object->joint && !object->locked && !object->fastened && !joint->powered &&
           joint->tools.count == 0;
}

static bool is_movable(const collision_world *collision, object_slot slot) {
    const object_state *object = object_at(collision, slot);
    return !object->locked && !object->fastened &&
           (!object->joint || pick_joint_obeys(collision, slot) ||
            joint_is_at_exit(collision, slot));
}

object_slot pick_movable(const collision_world *collision, object_slot part) {
    while (part && !is_movable(collision, part))
        part = object_at(collision, part)->parent;
    return part;
}

// The lower, the more likely it is what the user meant.
static int rank_of(const collision_world *collision, object_slot slot) {
    bool jointed = object_at(collision, assembly_root(collision, slot))->joint;
    return 2 * !pick_movable(collision, slot) + jointed;
}

static bool is_free_part(const collision_world *collision, object_slot slot) {
    return object_at(collision, slot)->parent && is_movable(collision, slot);
}

// Whether nothing else lies between. Stops short of `point`, which may be on the table under its
// object.
static bool in_sight(candidate candidate, vec3 from, vec3 point) {
    vec3 line = vec_sub(point, from);
    capsule ray = {from, vec_add(from, vec_limit(line, max_f(vec_length(line) - FINE_SKIN, 0))), 0};
    for (uint32_t i = 0; i < candidate.near->count; i++) {
        object_slot other = candidate.near->slots[i];
        contact found;
        if (other != candidate.object && !proxy_ignores(&candidate.hand->proxy, other) &&
            object_nearest(&candidate.near->collision, other, ray, &found))
            return false;
    }
    return !bvh_overlaps(&candidate.near->statics, ray);
}

// Whether a link comes within `gap` of the object, with nothing between.
static bool link_reaches(candidate candidate, int link, float gap) {
    contact found;
    return form_link_nearest(&candidate.hand->proxy.form, link, gap, &candidate.near->collision,
                             candidate.object, &found) &&
           in_sight(candidate, vec_mad(found.hit.point, found.hit.normal, found.hit.distance),
                    found.hit.point);
}

// Finds the fingers that could keep the object, if any of them is `closing` or `lifting`.
static opposition find_opposition(candidate candidate, uint32_t closing, uint32_t lifting,
                                  float uncertainty) {
    const object_state *object = object_at(&candidate.near->collision, candidate.object);
    // Tracked fingers sink through a door's panel, which is no way to take a door, and through
    // whatever a swipe hits.
    bool resolved = (object->joint && object->radius > GRASP_SMALL_RADIUS) ||
                    candidate.hand->tracker.pace > SWIPE_SPEED;
    const hand_form *form = resolved ? &candidate.hand->proxy.form : &candidate.hand->tracker.form;
    pose palm = resolved ? form->palm : candidate.hand->target_palm;
    mesh_bvh mesh = object_bvh(&candidate.near->collision, candidate.object);
    float range = (lifting ? LIFTING_RANGE : CLOSING_RANGE) + uncertainty * UNCERTAIN_RANGE;
    hand_contacts touches;
    contacts_start(&touches, pose_relative(object->pose, palm), form->shape, form->radii);
    // Fingers that close can only keep it against the thumb or the palm, which are seldom there.
    uint32_t links = lifting || contacts_any(&touches, &mesh, JAW_LINKS, range) ? JAW_LINKS : 0;
    for (int finger = FINGER_INDEX; links && finger < HAND_FINGERS; finger++)
        links |= lifting || (closing >> finger & 1) ? finger_links(finger) : 0;
    contacts_find(&touches, &mesh, links, range);
    opposition found = {.fingers = 0};
    opposition_of_contacts(&found, &touches, JAW_LINKS | (lifting ? FINGER_LINKS : 0), range);
    if (lifting)
        opposition_of_hooks(&found, &touches,
                            quat_rotate(quat_inverse(object->pose.rotation), (vec3){0, 1, 0}),
                            range);
    if (!resolved)
        opposition_of_tips(&found, &touches, &mesh, (closing | lifting) & ~found.fingers, range,
                           2 * object->radius);
    found.fingers |= opposition_of_proxy(&candidate.hand->proxy, candidate.object);
    // A fist that has gone into the object did not get there by closing.
    float depth = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        depth = max_f(depth, -found.gaps[finger]);
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        if (intent_travel(&candidate.hand->grasp.intent, finger) < TRAVEL_PER_DEPTH * depth)
            closing &= ~(1U << finger);
    found.fingers = found.fingers & (closing | lifting) ? found.fingers : 0;
    return found;
}

// A table may keep the resolved fingers from what the tracked ones are around, but no wall or cover
// may lie between.
static bool is_in_reach(candidate candidate, uint32_t fingers) {
    for (fingers |= 1U << FINGER_THUMB; fingers; fingers &= fingers - 1)
        if (link_reaches(candidate, skeleton_tip(__builtin_ctz(fingers)), KEPT_AWAY))
            return true;
    return false;
}

static void start_grasp(candidate candidate, const opposition *found) {
    grasp_start(&candidate.hand->grasp, found);
    grasp_plan_snap(&candidate.hand->grasp,
                    pose_relative(object_at(&candidate.near->collision, candidate.object)->pose,
                                  candidate.hand->target_palm),
                    candidate.hand->tracker.form.shape);
}

static bool is_at_hand(candidate candidate, vec3 hollow) {
    return object_nearest(&candidate.near->collision, candidate.object,
                          (capsule){hollow, hollow, HAND_SPAN}, NULL);
}

// The fingers may meet a drawer on their way to what lies in it.
static bool is_outranked_soon(candidate candidate) {
    const hand_form *tracked = &candidate.hand->tracker.form;
    capsule pinch = {pose_apply(candidate.hand->target_palm, tracked->shape[THUMB_TIP]),
                     pose_apply(candidate.hand->target_palm, tracked->shape[INDEX_TIP]),
                     PINCH_RADIUS};
    if (intent_opening(&candidate.hand->grasp.intent, FINGER_INDEX) > -STILL_CLOSING)
        return false;
    for (uint32_t i = 0; i < candidate.near->count; i++)
        if (rank_of(&candidate.near->collision, candidate.near->slots[i]) <
                rank_of(&candidate.near->collision, candidate.object) &&
            object_nearest(&candidate.near->collision, candidate.near->slots[i], pinch, NULL))
            return true;
    return false;
}

static object_slot pick_with_fingers(candidate candidate, uint32_t closing, uint32_t lifting,
                                     bool upturned, const hand *other, vec3 hollow) {
    object_slot best = 0;
    opposition gripping = {.fingers = 0};
    int most = 0;
    for (uint32_t i = 0; i < candidate.near->count; i++) {
        candidate.object = candidate.near->slots[i];
        if (!is_at_hand(candidate, hollow) ||
            object_is_climbable(&candidate.near->collision, candidate.object))
            continue;
        // What lies across both palms rocks as they rise, and is off this one now and then.
        bool shared =
            upturned && proxy_carries(&other->proxy, &candidate.near->collision, candidate.object);
        opposition found =
            find_opposition(candidate, closing, shared ? 0 : lifting,
                            candidate.object == other->part ? grasp_uncertainty(&other->grasp) : 0);
        int merit = PART_FINGERS * is_free_part(&candidate.near->collision, candidate.object) +
                    (HAND_FINGERS + PART_FINGERS) *
                        (LAST_RANK - rank_of(&candidate.near->collision, candidate.object)) +
                    __builtin_popcount(found.fingers);
        if (found.fingers && merit > most && is_in_reach(candidate, found.fingers)) {
            best = candidate.object;
            gripping = found;
            most = merit;
        }
    }
    candidate.object = best;
    if (!best || is_outranked_soon(candidate))
        return 0;
    start_grasp(candidate, &gripping);
    return best;
}

static void start_squeeze(candidate candidate, hand_side side, const mesh_hit *nearest,
                          vec3 normal) {
    grasp *grasp = &candidate.hand->grasp;
    const hand_form *form = &candidate.hand->proxy.form;
    pose frame = object_at(&candidate.near->collision, candidate.object)->pose;
    pose palm = form->palm;
    palm.position = vec_sub(vec_mad(nearest->point, normal, -HANDLE_RADIUS),
                            quat_rotate(palm.rotation, skeleton_palm_hollow(side)));
    grasp_plan_snap(grasp, pose_relative(frame, palm), form->shape);
    skeleton_open(grasp->snap.shape, side, GRIP_SNAP_OPENING);
    grasp->snap.normal = quat_rotate(quat_inverse(frame.rotation), normal);
    grasp->intent.squeeze_fresh = 0;
}

// Of equal ranks, the nearest to the controller. That may be where the hand is not: open fingers
// hold it well above a table.
static object_slot pick_with_controller(candidate candidate, hand_side side, vec3 hollow,
                                        vec3 grip) {
    vec3 knuckle = form_link(&candidate.hand->proxy.form, MIDDLE_KNUCKLE).b;
    if (vec_distance(hollow, grip) > GRASP_LAG)
        grip = hollow;
    object_slot best = 0;
    float least = 0;
    for (uint32_t i = 0; i < candidate.near->count; i++) {
        candidate.object = candidate.near->slots[i];
        if (object_is_climbable(&candidate.near->collision, candidate.object))
            continue;
        contact found;
        if (!object_nearest(&candidate.near->collision, candidate.object,
                            (capsule){grip, grip, CONTROLLER_REACH}, &found) &&
            !object_nearest(&candidate.near->collision, candidate.object,
                            (capsule){hollow, hollow, CONTROLLER_REACH}, &found))
            continue;
        vec3 point = found.hit.point;
        float cost =
            vec_distance(point, grip) -
            (is_free_part(&candidate.near->collision, candidate.object) ? PART_ADVANTAGE : 0) +
            2 * GRASP_LAG * (float)rank_of(&candidate.near->collision, candidate.object);
        if ((!best || cost < least) && in_sight(candidate, knuckle, point)) {
            best = candidate.object;
            least = cost;
            bool inside = vec_dot(found.hit.normal, vec_sub(knuckle, point)) < 0;
            start_squeeze(candidate, side, &found.hit,
                          vec_scale(found.hit.normal, inside ? -1 : 1));
        }
    }
    return best;
}

static vec3 gather(query_set *near, const hand_context *context, hand_side side) {
    vec3 hollow = pose_apply(context->hands[side].proxy.form.palm, skeleton_palm_hollow(side));
    query_set_gather(near, &context->collision, hollow, GRASP_LAG + CONTROLLER_REACH,
                     &context->caches[side].statics);
    return hollow;
}

// Fingers that closed a while ago count while an object that they press on holds them open.
static uint32_t pressing_fingers(const hand *hand) {
    const proxy *proxy = &hand->proxy;
    uint32_t tips = proxy->touching & FINGER_LINKS;
    uint32_t opposed =
        tips ? opposition_of_proxy(proxy, proxy->contacts[__builtin_ctz(tips)].object) : 0;
    return opposed ? opposed & intent_squeezing_fingers(&hand->grasp.intent, &proxy->form) : 0;
}

// What lies on an upturned hand rises with it anyway.
static bool bears_something(const hand_context *context, hand_side side) {
    const proxy *proxy = &context->hands[side].proxy;
    return proxy->has_riders ||
           (proxy_faces_up(proxy, side) && proxy_bearing_links(proxy, &context->collision));
}

object_slot pick_object(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    const intent *intent = &hand->grasp.intent;
    float lag = vec_distance(hand->target_palm.position, hand->proxy.form.palm.position);
    uint32_t closing = 0;
    uint32_t lifting = 0;
    if (hand->grasp.controller) {
        closing = intent->squeezed && intent->squeeze_fresh > 0 ? ALL_FINGERS : 0;
    } else if (lag < GRASP_LAG) {
        float noise = smoothing_noise(&hand->grasp.smoothing);
        closing = intent_closing_fingers(intent, noise) | pressing_fingers(hand);
        lifting = grasp_is_lifting(&hand->grasp) && !bears_something(context, side)
                      ? intent_steady_fingers(intent)
                      : 0;
    }
    if (!closing && !lifting)
        return 0;
    query_set near;
    vec3 hollow = gather(&near, context, side);
    vec3 grip = pose_apply(hand->target_palm, skeleton_palm_hollow(side));
    candidate candidate = {hand, &near, 0};
    return hand->grasp.controller
               ? pick_with_controller(candidate, side, hollow, grip)
               : pick_with_fingers(candidate, closing, lifting, proxy_faces_up(&hand->proxy, side),
                                   &context->hands[!side], grip);
}

bool pick_again(const hand_context *context, hand_side side, object_slot slot, float uncertainty) {
    hand *hand = &context->hands[side];
    if (!hand->tracked || !hand->placed || hand->grasp.controller)
        return false;
    query_set near;
    vec3 hollow = gather(&near, context, side);
    candidate candidate = {hand, &near, slot};
    if (!is_at_hand(candidate, hollow))
        return false;
    uint32_t fingers =
        uncertainty > GRASP_UNCERTAIN ? ALL_FINGERS : intent_steady_fingers(&hand->grasp.intent);
    opposition found = find_opposition(candidate, 0, fingers, uncertainty);
    if (!found.fingers || !is_in_reach(candidate, found.fingers))
        return false;
    start_grasp(candidate, &found);
    return true;
}

bool pick_is_in_sight(const hand_context *context, hand_side side, object_slot slot) {
    query_set near;
    gather(&near, context, side);
    candidate candidate = {&context->hands[side], &near, slot};
    return link_reaches(candidate, MIDDLE_KNUCKLE, HAND_SPAN) ||
           is_in_reach(candidate, ALL_FINGERS);
}
