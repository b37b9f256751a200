#include "collision/hand/hold.h"

#include <stddef.h>

#include "collision/hand/carry.h"
#include "collision/hand/grip_snap.h"
#include "collision/hand/pick.h"
#include "collision/hand/tool.h"
#include "collision/hand/two_palm_hold.h"
#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "collision/object/socket.h"
#include "collision/object/weight.h"

// An object stays where it lies, under fingers that settle on it, until they have raised it or the
// hand has moved on.
#define UNMOVED_RISE 0.004F
#define UNMOVED_HAND_RISE 0.008F
#define UNMOVED_HAND_DISTANCE 0.02F

#define SLIPPED_TURN 0.8F

#define GIVING_OPENING 0.005F // A hand that has opened this much further than the other is giving.
#define OFFERING_OPENING 0.008F // From here, the other hand may be taking the object over.

// What is about to stand on something cannot be dropped, so a small opening lets go of it.
#define SUPPORT_DISTANCE 0.015F
#define PUTTING_DOWN_OPENING 0.01F
#define PUTTING_DOWN_NOISE 3.0F
#define PUTTING_DOWN_SUNK_OPENING 0.022F

static void emit(const hand_context *context, event_kind kind, hand_side side, object_slot slot,
                 event_reason reason) {
    event_add(
        context->events,
        (step_event){
            .kind = kind, .reason = reason, .user = context->user, .slot = slot, .hand = side});
}

// Gives the object the hand's motion from when it began to open, since it slows while it does. One
// that is put down, or that something was holding back, gets none.
static void throw_from(const hand *hand, quat rig_rotation, object_state *object) {
    const hand_form *form = &hand->proxy.form;
    vec3 wanted = pose_apply(hold_target(hand), hand->slack.position);
    float unseen = hand->grasp.controller ? 0 : THROW_UNSEEN_SECONDS;
    float ago = min_f(hand->grasp.intent.loosening + unseen, THROW_MAX_AGE);
    pose_motion then;
    if (vec_distance(form->palm.position, wanted) > THROW_MOST_LAG ||
        !pose_history_motion(&hand->tracker.history, ago, &then))
        return;
    vec3 lever = vec_sub(pose_unapply(form->palm, object->centre), form_palm_middle(form));
    lever = quat_rotate(then.rotation, lever);
    vec3 spin = vec_limit(then.spin, THROW_MAX_SPIN);
    // A long tool would magnify the noise in the spin, so the speed in the grip decides.
    vec3 in_grip = vec_add(then.velocity, vec_cross(spin, vec_limit(lever, THROW_GRIP_LEVER)));
    if (vec_length(in_grip) < THROW_MIN_SPEED)
        return;
    vec3 velocity = vec_add(then.velocity, vec_cross(spin, lever));
    object->velocity = quat_rotate(rig_rotation, vec_limit(velocity, THROW_MAX_SPEED));
    object->spin = quat_rotate(rig_rotation, spin);
}

// The velocity of what was between two palms. Their parting is no part of it.
static vec3 throw_between(const hand hands[HAND_SIDES], quat rig_rotation) {
    pose_motion left;
    pose_motion right;
    if (!pose_history_motion(&hands[HAND_LEFT].tracker.history, THROW_WINDOW, &left) ||
        !pose_history_motion(&hands[HAND_RIGHT].tracker.history, THROW_WINDOW, &right))
        return (vec3){0, 0, 0};
    // One hand may leave the other where it is, so along their line only what both do counts.
    vec3 line = vec_unit(vec_sub(hands[HAND_RIGHT].tracker.form.palm.position,
                                 hands[HAND_LEFT].tracker.form.palm.position),
                         (vec3){1, 0, 0});
    float one = vec_dot(left.velocity, line);
    float other = vec_dot(right.velocity, line);
    vec3 velocity = vec_mad(vec_lerp(left.velocity, right.velocity, 0.5F), line,
                            clamp_f(0, min_f(one, other), max_f(one, other)) - (one + other) / 2);
    return vec_length(velocity) < THROW_MIN_SPEED
               ? (vec3){0, 0, 0}
               : quat_rotate(rig_rotation, vec_limit(velocity, THROW_MAX_SPEED));
}

static void slow_by_weight(const hand_context *context, object_slot slot, uint32_t hands) {
    object_state *object = object_at(&context->collision, slot);
    float share = weight_throw(&context->collision, slot, hands);
    object->velocity = vec_scale(object->velocity, share);
    object->spin = vec_scale(object->spin, share);
}

// If others carry it too, the world makes one of them its holder.
static void leave_object(const hand_context *context, hand_side side, event_reason reason) {
    hand *hand = &context->hands[side];
    object_state *object = held_object(context, hand);
    if (object->holder == context->user)
        object->holder = 0;
    if (object->hand_count == 0)
        object->velocity = object->spin = (vec3){0, 0, 0}; // Of when it was shared.
    if (object->hand_count == 0 && reason == REASON_OPENED && !object->joint) {
        throw_from(hand, context->rig_frame.rotation, object);
        slow_by_weight(context, hand->holding, 1 + (context->hands[!side].spared == hand->holding));
    }
}

void hold_release(const hand_context *context, hand_side side, event_reason reason) {
    hand *hand = &context->hands[side];
    if (hand->waiting)
        grasp_end(&hand->grasp, reason == REASON_OPENED);
    hand->waiting = 0;
    if (!hand->holding)
        return;
    object_state *object = held_object(context, hand);
    struct hand *other = hold_is_shared(context, side) ? &context->hands[!side] : NULL;
    emit(context, EVENT_RELEASE, side, hand->holding, reason);
    tool_disengage(context, side);
    if (object->holder == context->user)
        object->hands &= ~(1U << side);
    object->hand_count -= object->hand_count > 0;
    hand->spared = hand->holding;
    hand->spared_at = hand->target_palm.position;
    if (other) {
        other->carrying = other->guiding = true;
        other->recovery = (recovery){0};
        hold_take_up_slack(other);
        if (reason == REASON_STUCK && !object->joint) // The hands were pulled apart.
            other->slack = POSE_IDENTITY;
    } else {
        leave_object(context, side, reason);
    }
    grasp_end(&hand->grasp, reason == REASON_OPENED);
    hand->holding = hand->part = 0;
    hand->carrying = hand->guiding = false;
    if (other && other->grasp.press.links) // One palm keeps nothing.
        hold_release(context, !side, reason);
}

// The middle of the part of the object that the fingers are around; only two may touch it yet. With
// a controller, it is the part nearest to the thing that the user really holds.
static vec3 find_grip(const hand *hand, hand_side side, const collision_world *collision,
                      object_slot slot) {
    const hand_form *form = &hand->proxy.form;
    pose frame = object_at(collision, slot)->pose;
    region extent = REGION_EMPTY;
    contact found;
    for (int link = 0; link < HAND_JOINTS && !hand->grasp.controller; link++)
        if (form_link_nearest(form, link, GRIP_RANGE, collision, slot, &found))
            extent = region_with(extent, pose_unapply(frame, found.hit.point));
    if (extent.low.x <= extent.high.x)
        return vec_lerp(extent.low, extent.high, 0.5F);
    vec3 hollow = pose_apply(hand->target_palm, skeleton_palm_hollow(side));
    bool near = object_nearest(collision, slot, (capsule){hollow, hollow, HAND_SPAN}, &found);
    return pose_unapply(frame, near ? found.hit.point : hollow);
}

// What a hand on this part can have now, or 0. Users share what is too heavy for one hand.
static object_slot available_through(const hand_context *context, object_slot part) {
    object_slot slot = pick_movable(&context->collision, part);
    const object_state *object = slot ? object_at(&context->collision, slot) : NULL;
    if (!object || !object->holder || object->holder == context->user)
        return slot;
    bool joins = !object->joint && object->hand_count < OBJECT_MOST_HOLDERS &&
                 weight_share(&context->collision, slot, 1) > 1;
    return joins ? slot : 0;
}

// What lies flush on something cannot be swept until it is clear of that.
static void take_loose(const hand_context *context, hand_side side) {
    object_slot slot = context->hands[side].holding;
    hold_unseat(context, side, slot);
    depenetrate(&context->collision, slot, &context->caches[side].statics);
}

void hold_take_off(const hand_context *context, hand_side side) {
    take_loose(context, side);
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != context->hands[side].holding)
            continue;
        hold_refit(on, held_object(context, on)->pose);
        // A hand that the screw has turned in comes round to where it is tracked.
        if (turn_between(on->slack.rotation, QUAT_IDENTITY) > SLIPPED_TURN)
            on->slack = POSE_IDENTITY;
        on->grasp.shared = pose_compose(on->slack, on->in_palm);
    }
}

static void take_if_free(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    const collision_world *collision = &context->collision;
    hand->holding = available_through(context, hand->waiting);
    if (!hand->holding)
        return;
    object_state *object = held_object(context, hand);
    hand->part = hand->waiting;
    hand->waiting = 0;
    hand->carrying = hand->guiding = !hold_is_shared(context, side);
    emit(context, EVENT_GRAB, side, hand->holding, REASON_NONE);
    if (!object->holder && !pick_joint_obeys(collision, hand->holding))
        take_loose(context, side);
    if (!object->holder) {
        object->holder = context->user;
        object->velocity = object->spin = (vec3){0, 0, 0};
    }
    object->hands |= (uint32_t)(object->holder == context->user) << side;
    object->hand_count++;
    hand->in_palm = pose_relative(hand->proxy.form.palm, object->pose);
    hand->in_palm.rotation = quat_unit(hand->in_palm.rotation);
    hand->grip = find_grip(hand, side, collision, hand->part);
    if (hand->part != hand->holding)
        hand->grip = pose_apply(assembly_pose(collision, hand->holding, POSE_IDENTITY, hand->part),
                                hand->grip);
    smoothing_start(&hand->grasp.smoothing, &hand->tracker.form);
    hold_take_up_slack(hand);
    hand->grasp.unmoved =
        hand->carrying && !hold_follows_object(context, hand) && !grasp_is_lifting(&hand->grasp);
    hand->grasp.taken_at = object->centre;
    hand->grasp.taken_in_palm = pose_unapply(hand->target_palm, object->centre);
    if (!hand->carrying)
        hand->grasp.shifting = context->hands[!side].grasp.shifting;
    for (struct hand *on = context->hands; on < context->hands + HAND_SIDES; on++)
        if (on->holding == hand->holding)
            on->grasp.shared = pose_compose(on->slack, on->in_palm);
    hand->proxy.bearing_count = 0;
    hand->proxy.pressing = false; // It pressed on what now moves with it.
}

static bool still_near(const hand *hand, const collision_world *collision) {
    capsule reach = form_link(&hand->proxy.form, INDEX_TIP);
    reach.a = form_link(&hand->proxy.form, THUMB_TIP).b;
    reach.radius = GRASP_PENDING_RANGE + (hand->grasp.controller ? CONTROLLER_REACH : 0);
    // Most often it still touches a point that is near enough, and needs no search.
    uint32_t links = proxy_links_on(&hand->proxy, hand->waiting);
    if (links) {
        vec3 point = proxy_contact(&hand->proxy, collision, __builtin_ctz(links)).hit.point;
        if (vec_distance(capsule_nearest(reach, point), point) < reach.radius)
            return true;
    }
    return object_nearest(collision, hand->waiting, reach, NULL);
}

void hold_claim(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    if (hand->waiting && !still_near(hand, &context->collision))
        hold_release(context, side, REASON_NONE);
    if (hand->waiting && available_through(context, hand->waiting) &&
        pick_is_in_sight(context, side, hand->waiting))
        take_if_free(context, side);
}

static void seek(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    hold_claim(context, side);
    if (hand->waiting || hand->holding)
        return;
    hand->waiting = pick_object(context, side);
    if (hand->waiting)
        take_if_free(context, side);
    if (!hand->waiting)
        return;
    object_slot held = pick_movable(&context->collision, hand->waiting);
    event_reason reason = held                                                    ? REASON_HELD
                          : object_at(&context->collision, hand->waiting)->locked ? REASON_LOCKED
                                                                                  : REASON_FASTENED;
    emit(context, EVENT_REFUSED, side, held ? held : hand->waiting, reason);
}

void hold_seek(const hand_context *context, hand_side side, const hand_form *target) {
    if (!context->hands[side].holding)
        seek(context, side);
    if (context->hands[side].holding)
        grip_snap_step(context, side, target);
}

static bool is_put_down(const hand_context *context, hand_side side) {
    const hand *hand = &context->hands[side];
    const grasp *grasp = &hand->grasp;
    float enough =
        grasp_is_light(grasp)
            ? PUTTING_DOWN_OPENING + PUTTING_DOWN_NOISE * smoothing_noise(&grasp->smoothing)
            : PUTTING_DOWN_SUNK_OPENING;
    return grasp_opening(grasp) > enough && !hold_follows_object(context, hand) &&
           weight_is_borne(&context->collision, hand->holding, SUPPORT_DISTANCE,
                           &context->caches[side].statics);
}

static bool shares_loose(const hand_context *context, hand_side side) {
    return hold_is_shared(context, side) && !hold_follows_object(context, &context->hands[side]);
}

// Whether the other hand has drawn the object out of these fingers.
static bool has_slipped(const hand_context *context, hand_side side) {
    const grasp *own = &context->hands[side].grasp;
    const grasp *other = &context->hands[!side].grasp;
    return shares_loose(context, side) && !own->opposing &&
           grasp_opening(own) > grasp_opening(other) - GIVING_OPENING &&
           (other->opposing || other->controller) &&
           (!grasp_sunk_fingers(own) || (!own->near && carry_closeness(context->hands) > 0));
}

static bool stays_unmoved(const grasp *grasp, pose palm, const object_state *object) {
    vec3 carried = pose_apply(palm, grasp->taken_in_palm);
    return grasp_is_light(grasp) && grasp->opposing &&
           object->centre.y < grasp->taken_at.y + UNMOVED_RISE &&
           carried.y < grasp->taken_at.y + UNMOVED_HAND_RISE &&
           vec_distance(carried, grasp->taken_at) < UNMOVED_HAND_DISTANCE;
}

// As grasp_follow, in the frame of the object that the hand holds.
static pose follow_on_part(const hand_context *context, hand *hand, pose in_palm, float dt) {
    const hand_form *tracked = &hand->tracker.form;
    if (hand->part == hand->holding)
        return grasp_follow(&hand->grasp, tracked, &context->collision, hand->part, in_palm, dt);
    pose part = assembly_pose(&context->collision, hand->holding, POSE_IDENTITY, hand->part);
    pose motion = grasp_follow(&hand->grasp, tracked, &context->collision, hand->part,
                               pose_compose(in_palm, part), dt);
    return pose_equal(motion, POSE_IDENTITY)
               ? motion
               : pose_compose(pose_compose(part, motion), pose_relative(part, POSE_IDENTITY));
}

// Follows a bare hand over what it holds. Returns the slack with which it asks for the object where
// the fingers have that.
static pose follow_fingers(const hand_context *context, hand_side side, float dt) {
    hand *hand = &context->hands[side];
    grasp *grasp = &hand->grasp;
    const object_state *object = held_object(context, hand);
    bool shared = shares_loose(context, side);
    pose in_grip = pose_compose(hand->slack, hand->in_palm);
    pose palm = pose_compose(context->rig_frame,
                             pose_compose(hand->tracker.form.palm, grasp->smoothing.correction));
    grasp->unmoved = grasp->unmoved && !shared && stays_unmoved(grasp, palm, object);
    if (grasp->unmoved) {
        pose lying = pose_relative(palm, object->pose);
        grasp->untested += object_travel(&context->collision, hand->holding, in_grip, lying);
        in_grip = lying;
    }
    pose motion = follow_on_part(context, hand, shared ? grasp->shared : in_grip, dt);
    if (!grasp->unmoved && pose_equal(motion, POSE_IDENTITY))
        return hand->slack;
    pose slack = hold_palm(hand, pose_compose(in_grip, motion));
    return (pose){slack.position, quat_unit(slack.rotation)};
}

// The other hand may have had the object all along, with no need to close or to lift.
static void pass_on(const hand_context *context, hand_side side) {
    const hand *giver = &context->hands[side];
    hand *other = &context->hands[!side];
    if (!other->holding && !other->waiting && other->grasp.intent.parting == 0 &&
        pick_again(context, !side, giver->part, grasp_uncertainty(&giver->grasp))) {
        other->waiting = giver->part;
        take_if_free(context, !side);
    }
}

static void track_fingers(const hand_context *context, hand_side side, float dt) {
    hand *hand = &context->hands[side];
    grasp *grasp = &hand->grasp;
    pose correction = grasp->smoothing.correction;
    grasp->untested += smoothing_step(&grasp->smoothing, &hand->tracker.form, dt);
    if (grasp->press.links)
        return;
    pose slack = follow_fingers(context, side, dt);
    bool lost = has_slipped(context, side) || is_put_down(context, side);
    if (grasp_keeps(grasp, shares_loose(context, side) && context->hands[!side].grasp.opposing) &&
        !lost) {
        hand->slack = slack;
        if (grasp_opening(grasp) > OFFERING_OPENING)
            pass_on(context, side);
        return;
    }
    pass_on(context, side);
    grasp->smoothing.correction = correction; // The palm's target is still the last one.
    hold_release(context, side, REASON_OPENED);
}

void hold_track(const hand_context *context, hand_side side, const hand_input *input, float dt) {
    hand *hand = &context->hands[side];
    grasp_track(&hand->grasp, &hand->tracker.form, input, dt);
    if (!assembly_has(&context->collision, hand->holding, hand->part)) // It has been taken off.
        hand->part = hand->holding;
    if (hand->holding && !hand->grasp.controller) {
        track_fingers(context, side, dt);
    } else if ((hand->holding || hand->waiting) && !hand->grasp.press.links) {
        hand->grasp.opposing = 0;
        if (!grasp_keeps(&hand->grasp, false))
            hold_release(context, side, REASON_OPENED);
    }
}

// Fingers that have closed on the object meanwhile go on holding it.
static void part_palms(const hand_context *context, pose aimed) {
    object_slot slot = context->hands[HAND_LEFT].holding;
    bool keeps[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *hand = &context->hands[side];
        keeps[side] = hand->grasp.controller ? hand->grasp.intent.squeezed
                                             : opposition_of_proxy(&hand->proxy, slot) &&
                                                   pick_again(context, side, slot, 0);
        if (keeps[side]) {
            hand->grasp.snap.normal = hand->grasp.press.normal;
            hand->grasp.press.links = 0;
        }
    }
    if (keeps[HAND_LEFT] != keeps[HAND_RIGHT])
        hold_release(context, keeps[HAND_LEFT] ? HAND_RIGHT : HAND_LEFT, REASON_OPENED);
    if (keeps[HAND_LEFT] || keeps[HAND_RIGHT])
        return;
    object_state *state = object_at(&context->collision, slot);
    bool held_back = vec_distance(aimed.position, state->pose.position) > THROW_MOST_LAG;
    hold_release(context, HAND_LEFT, REASON_OPENED);
    if (state->hand_count > 0)
        return;
    state->velocity =
        held_back ? (vec3){0, 0, 0} : throw_between(context->hands, context->rig_frame.rotation);
    state->spin = (vec3){0, 0, 0};
    slow_by_weight(context, slot, HAND_SIDES);
}

void hold_seek_between(const hand_context *context) {
    hand *hands = context->hands;
    if (hands[HAND_LEFT].grasp.press.links) {
        if (!hands[HAND_LEFT].guiding || !hands[HAND_RIGHT].guiding)
            return;
        pose aimed = carry_between(hands);
        if (!two_palm_hold_lasts(hands, aimed))
            part_palms(context, aimed);
        return;
    }
    object_slot slot = two_palm_hold_pick(context);
    for (hand_side side = HAND_LEFT; slot && side < HAND_SIDES; side++) {
        hands[side].waiting = slot;
        take_if_free(context, side);
    }
}
