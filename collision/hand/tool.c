#include "collision/hand/tool.h"

#include <stddef.h>

#include "collision/object/joint.h"
#include "collision/object/object_sweep.h"
#include "collision/object/socket.h"

#define HELD_OFF 0.04F      // The furthest that the fingers may keep a tool from what it engages.
#define TOUCH_RANGE 0.015F  // A tool with no mating point engages what is this near to any of it...
#define MATE_RANGE 0.025F   // ...and one with a point, the head that is this near to that...
#define MATE_COSINE 0.75F   // ...if their axes agree this well.
#define PASSING_SPEED 0.4F  // What goes by faster is on its way to another bolt.
#define DRIVER_COSINE 0.82F // A tool that points this well along the axis is set upright on it.
#define ALIGN_SECONDS 0.05F
#define SWING_STEP 0.1F // Radians or metres, in one sweep...
#define MOST_SWING 0.8F // ...and in one input.

// The tool comes off when the grip is this far from its circle.
#define LIFTED_OFF 0.03F
#define PULLED_OFF 0.08F
#define PRESSED_OFF 0.15F

#define FIRST_STROKE 0.15F // Radians. This sets a ratchet's way...
#define TOOTH 0.1F         // ...and this much play keeps a trembling hand from driving it.
#define OVERTURN 3.0F      // Past its last thread, this much takes a screw out.

static bool can_turn(const collision_world *collision, object_slot tool, object_slot slot) {
    const object_state *object = object_at(collision, slot);
    const joint_def *joint = joint_of(collision, slot);
    if (!object->joint || !object->solid || object->locked || object->fastened || object->holder ||
        joint->powered || assembly_has(collision, tool, slot))
        return false;
    return joint->tools.count > 0 ? object_is_named(collision, tool, joint->tools)
                                  : joint->advance != 0;
}

void tool_disengage(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    if (!hand->engagement.joint)
        return;
    object_state *tool = held_object(context, hand);
    tool->overlap = object_overlap(&context->collision, hand->holding, tool->pose,
                                   &context->caches[side].statics);
    hand->engagement = (engagement){0};
    hand->lead = 0;
}

// The change of the joint's value that a tool at `at` asks for.
static float lead_of(const collision_world *collision, const hand *hand, pose at) {
    const engagement *on = &hand->engagement;
    return joint_lead(collision, on->joint, pose_apply(on->seat, hand->grip),
                      pose_compose(at, pose_relative(on->seat, POSE_IDENTITY)));
}

static pose turned_by(const joint_def *joint, float change, pose at) {
    if (joint->slides)
        return pose_shifted(at, vec_scale(joint->axis, change));
    quat turn = quat_about(joint->axis, change);
    return (pose){vec_add(joint->anchor, quat_rotate(turn, vec_sub(at.position, joint->anchor))),
                  quat_unit(quat_mul(turn, at.rotation))};
}

// A hand may follow the screw as it advances, or stay at its height.
static bool is_pulled_off(const collision_world *collision, const hand *hand, pose goal) {
    const engagement *on = &hand->engagement;
    const joint_def *joint = joint_of(collision, on->joint);
    const object_state *object = object_at(collision, on->joint);
    joint_strain strain = joint_strain_of(joint, pose_apply(on->aligned, hand->grip),
                                          pose_unapply(object->pose, pose_apply(goal, hand->grip)));
    float advanced = abs_f(joint->advance) * (object->value - on->first_value) * on->outward;
    float lifted = strain.along * on->outward + min_f(advanced, 0);
    return lifted > LIFTED_OFF || lifted < -PRESSED_OFF || strain.across > PULLED_OFF;
}

// Whether the tool and the hand can swing from one angle to another, about the joint and from where
// they are.
static bool can_swing(const query_set *near, const hand *hand, float from, float to) {
    const engagement *on = &hand->engagement;
    const joint_def *joint = joint_of(&near->collision, on->joint);
    pose frame = object_at(&near->collision, on->joint)->pose;
    pose now = pose_relative(frame, object_at(&near->collision, hand->holding)->pose);
    pose start = pose_compose(frame, turned_by(joint, from, now));
    pose end = pose_compose(frame, turned_by(joint, to, now));
    if (object_sweep(near, hand->holding, start, end, NULL, NULL))
        return false;
    hand_form form = hand->proxy.form;
    form.palm = pose_relative(hand->in_palm, POSE_IDENTITY);
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule bone = form_link(&form, link);
        if (query_set_stops(near,
                            &(capsule_move){capsule_from(start, bone), pose_apply(end, bone.a),
                                            pose_apply(end, bone.b)}))
            return false;
    }
    return true;
}

// How much of a turn there is space for. Left to slide, a wrench that meets a pipe would lever
// itself off the bolt. What is loose is pushed, and does not count.
static float space_for(const hand_context *context, hand_side side, float change) {
    const hand *hand = &context->hands[side];
    const collision_world *collision = &context->collision;
    const object_state *tool = held_object(context, hand);
    float lever = vec_length(joint_rate(collision, hand->engagement.joint, tool->centre));
    query_set near;
    object_gather(&near, collision, hand->holding, tool->pose,
                  lever * abs_f(change) + 2 * HAND_SPAN, &context->caches[side].statics);
    query_set_remove(&near, hand->engagement.joint);
    query_set_remove_riders(&near, carrier_of_object(hand->holding));
    for (uint32_t i = near.count; i-- > 0;)
        if (object_is_free(object_at(collision, near.slots[i])) &&
            !assembly_has(collision, near.slots[i], hand->engagement.joint))
            near.slots[i] = near.slots[--near.count];
    float made = 0;
    float longest = SWING_STEP;
    for (int halvings = 0; made != change && halvings <= JOINT_MOST_HALVINGS;) {
        float next = clamp_f(change, made - longest, made + longest);
        if (can_swing(&near, hand, made, next)) {
            made = next;
        } else {
            longest = abs_f(next - made) / 2;
            halvings++;
        }
    }
    return made;
}

pose tool_aim(const hand_context *context, hand_side side, pose goal, float dt) {
    hand *hand = &context->hands[side];
    engagement *on = &hand->engagement;
    const collision_world *collision = &context->collision;
    if (on->joint &&
        (!can_turn(collision, hand->holding, on->joint) || is_pulled_off(collision, hand, goal)))
        tool_disengage(context, side);
    if (!on->joint)
        return goal;
    const joint_def *joint = joint_of(collision, on->joint);
    const object_state *object = object_at(collision, on->joint);
    on->seat = pose_blend(on->seat, on->aligned, hand->grip, dt / (dt + ALIGN_SECONDS));
    hand->lead = joint_unwrap(joint, lead_of(collision, hand, goal), hand->lead);
    float change = hand->lead * on->way < 0 ? hand->lead
                                            : clamp_f(hand->lead, joint->min - object->value,
                                                      joint->max - object->value);
    change = space_for(context, side, clamp_f(change, -MOST_SWING, MOST_SWING));
    return pose_compose(object->pose, turned_by(joint, change, on->seat));
}

// Returns how much of the tool's turn slips over the joint.
static float slip_of(engagement *on, float turn) {
    float driven = turn * on->way;
    float slipped = min_f(driven, on->play);
    on->play = min_f(on->play - slipped, TOOTH);
    return slipped * on->way;
}

static void turn(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    engagement *on = &hand->engagement;
    const collision_world *collision = &context->collision;
    const joint_def *joint = joint_of(collision, on->joint);
    const object_state *object = object_at(collision, on->joint);
    float made = lead_of(collision, hand, held_object(context, hand)->pose);
    float slipped = slip_of(on, made);
    if (slipped != 0) {
        on->seat = turned_by(joint, slipped, on->seat);
        on->aligned = turned_by(joint, slipped, on->aligned);
    }
    // Rounding must not leave it short of a stop that the hand is past.
    float left = object->value + hand->lead - slipped;
    float stop = clamp_f(left, joint->min, joint->max);
    float change =
        stop != left && abs_f(stop - object->value - (made - slipped)) < JOINT_LONGEST_TURN
            ? left - object->value
            : made - slipped;
    contact met;
    made = joint_move(
        collision, on->joint, change,
        &(joint_obstacles){.tool = hand->holding, .cache = &context->caches[side].statics}, &met);
    hand->lead -= made + slipped;
    hand->turned = made != 0 ? on->joint : 0;
    float total = object->value - on->first_value;
    if (object_model_of(collision, hand->holding)->ratchet && on->way == 0 &&
        abs_f(total) > FIRST_STROKE)
        on->way = total > 0 ? 1 : -1;
    if (joint->comes_out && object->value == joint->max && hand->lead > OVERTURN) {
        hold_unseat(context, side, on->joint);
        tool_disengage(context, side);
    }
}

// Where a tool meets a joint, in that object's frame.
typedef struct {
    vec3 point;   // On the tool.
    vec3 way;     // The tool's own axis there, or zero if it is to stay turned as it is.
    vec3 head;    // Where that point belongs.
    vec3 outward; // Along the joint's axis, toward the tool.
    float gap;
} meeting;

static vec3 on_axis(const joint_def *joint, vec3 point) {
    return vec_mad(joint->anchor, joint->axis, vec_dot(vec_sub(point, joint->anchor), joint->axis));
}

static void note_nearest(capsule part, const contact *met, void *context) {
    (void)part;
    mesh_hit *nearest = context;
    if (met->hit.distance < nearest->distance)
        *nearest = met->hit;
}

// A screw's head is the end that comes out first, unless the tool is plainly at the other.
static vec3 outward_of(const collision_world *collision, object_slot slot, vec3 toward_tool) {
    const joint_def *joint = joint_of(collision, slot);
    vec3 out = vec_scale(joint->axis, joint->advance < 0 ? -1 : 1);
    return vec_dot(out, toward_tool) < -0.5F ? vec_scale(out, -1) : out;
}

// Fingers round a wrench keep it off a bolt that is low on its flange. It counts as there if the
// tracked hand has it there, and nothing lies between.
static bool is_held_off(const collision_world *collision, const hand *hand, pose goal,
                        const mesh_hit *nearest) {
    vec3 tip = vec_mad(nearest->point, nearest->normal, nearest->distance);
    vec3 wanted = pose_apply(goal, pose_unapply(object_at(collision, hand->holding)->pose, tip));
    if (vec_dot(vec_sub(wanted, nearest->point), nearest->normal) > TOUCH_RANGE)
        return false;
    capsule gap = {vec_mad(nearest->point, nearest->normal, FINE_SKIN),
                   vec_mad(tip, nearest->normal, -FINE_SKIN), 0};
    query_set near;
    grid_cache cache = {0};
    query_set_gather(&near, collision, tip, HELD_OFF, &cache);
    return !query_set_overlaps(&near, gap);
}

static bool meet_by_touch(const collision_world *collision, const hand *hand, object_slot slot,
                          pose goal, meeting *found) {
    pose frame = object_at(collision, slot)->pose;
    pose at = object_at(collision, hand->holding)->pose;
    query_set one;
    query_set_of_object(&one, collision, slot);
    mesh_hit nearest = {.distance = 1e30F};
    if (!object_contacts(&one, hand->holding, at, HELD_OFF, note_nearest, &nearest) ||
        (nearest.distance > TOUCH_RANGE && !is_held_off(collision, hand, goal, &nearest)))
        return false;
    const joint_def *joint = joint_of(collision, slot);
    vec3 point = pose_unapply(frame, vec_mad(nearest.point, nearest.normal, nearest.distance));
    vec3 handle = vec_sub(pose_unapply(frame, pose_apply(at, hand->grip)), point);
    vec3 way = vec_unit(handle, (vec3){0, 0, 0});
    bool driver = !joint->slides && vec_length(handle) > KNOB_RADIUS &&
                  abs_f(vec_dot(way, joint->axis)) > DRIVER_COSINE;
    vec3 normal = quat_rotate(quat_inverse(frame.rotation), nearest.normal);
    *found =
        (meeting){point, driver ? way : (vec3){0, 0, 0}, driver ? on_axis(joint, point) : point,
                  outward_of(collision, slot, driver ? way : normal), nearest.distance};
    return true;
}

static bool meet_by_mate(const collision_world *collision, const hand *hand, object_slot slot,
                         meeting *found) {
    const joint_def *joint = joint_of(collision, slot);
    const object_shape *shape = object_shape_of(collision, slot);
    pose mate =
        pose_relative(object_at(collision, slot)->pose,
                      pose_compose(object_at(collision, hand->holding)->pose,
                                   pose_unbaked(object_model_of(collision, hand->holding)->mate)));
    vec3 axis = joint->axis;
    float length = abs_f(axis.x) * shape->half.x + abs_f(axis.y) * shape->half.y +
                   abs_f(axis.z) * shape->half.z;
    vec3 out = outward_of(collision, slot, vec_unit(vec_sub(mate.position, shape->centre), axis));
    vec3 head = on_axis(joint, vec_mad(shape->centre, out, length));
    vec3 way = quat_rotate(mate.rotation, (vec3){0, 1, 0});
    *found = (meeting){mate.position, way, head, out, vec_distance(mate.position, head)};
    return found->gap < MATE_RANGE && abs_f(vec_dot(way, axis)) > MATE_COSINE;
}

static void engage(const collision_world *collision, hand *hand, object_slot slot,
                   const meeting *met) {
    const joint_def *joint = joint_of(collision, slot);
    pose at = object_at(collision, hand->holding)->pose;
    pose seat = pose_relative(object_at(collision, slot)->pose, at);
    quat tilt = QUAT_IDENTITY;
    if (vec_length2(met->way) > 0)
        tilt = quat_between(met->way,
                            vec_scale(met->outward, vec_dot(met->way, met->outward) < 0 ? -1 : 1));
    pose aligned = {vec_add(met->head, quat_rotate(tilt, vec_sub(seat.position, met->point))),
                    quat_unit(quat_mul(tilt, seat.rotation))};
    float out = vec_dot(met->outward, joint->axis) * (joint->advance < 0 ? -1.0F : 1.0F);
    hand->engagement = (engagement){.joint = slot,
                                    .seat = aligned,
                                    .first_value = object_at(collision, slot)->value,
                                    .outward = out < 0 ? -1 : 1};
    // Being set on the head is no turn.
    hand->engagement.aligned = turned_by(joint, lead_of(collision, hand, at), aligned);
    hand->engagement.seat = seat;
    hand->lead = 0;
}

static void seek(const hand_context *context, hand_side side, pose before, pose goal, float dt) {
    hand *hand = &context->hands[side];
    const collision_world *collision = &context->collision;
    const object_state *tool = held_object(context, hand);
    bool by_mate = object_model_of(collision, hand->holding)->has_mate;
    object_slot best = 0;
    meeting nearest = {.gap = 1e30F};
    for (uint32_t i = 0; i < collision->joint_count; i++) {
        object_slot slot = collision->joints[i];
        meeting met;
        if (object_is_near(object_at(collision, slot), tool->centre, tool->radius + HELD_OFF) &&
            can_turn(collision, hand->holding, slot) &&
            (by_mate ? meet_by_mate(collision, hand, slot, &met)
                     : meet_by_touch(collision, hand, slot, goal, &met)) &&
            met.gap < nearest.gap) {
            best = slot;
            nearest = met;
        }
    }
    if (!best)
        return;
    vec3 point = pose_apply(object_at(collision, best)->pose, nearest.point);
    if (vec_distance(point, pose_apply(before, pose_unapply(tool->pose, point))) >
        PASSING_SPEED * dt)
        return;
    engage(collision, hand, best, &nearest);
    if (is_pulled_off(collision, hand, goal))
        hand->engagement = (engagement){0};
}

void tool_follow(const hand_context *context, hand_side side, pose before, pose goal, float dt) {
    hand *hand = &context->hands[side];
    if (hand->engagement.joint)
        turn(context, side);
    else if (object_model_of(&context->collision, hand->holding)->tool)
        seek(context, side, before, goal, dt);
}
