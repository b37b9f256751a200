#include "collision/hand/carry.h"

#include <stddef.h>

#include "collision/hand/pick.h"
#include "collision/hand/proxy/proxy.h"
#include "collision/hand/push.h"
#include "collision/hand/tool.h"
#include "collision/object/object_sweep.h"
#include "collision/object/socket.h"
#include "collision/object/weight.h"

// A screw that is at its last thread comes out when it is turned or pulled this much further.
#define OUT_TURN 0.5F
#define OUT_ALONG 0.015F
#define OUT_ACROSS 0.03F

#define SLIP_PLAY 0.01F // Radians.
#define PULL_PLAY 0.01F // No hand follows the arc of a lever better than this.

// Of two bare hands, the one that is opening or moving away has less say: none, once it is looser
// than the other by half of this.
#define LOOSENESS_SCALE 0.02F
#define LOOSENESS_PER_SPEED 0.08F

// Settles which of the hands on the object that `side` carries have a say: those that are tracked,
// or else the carrying one. The object does not jump when that changes.
static void choose_guides(const hand_context *context, hand_side side) {
    hand *leader = &context->hands[side];
    hand *follower = &context->hands[!side];
    if (!hold_is_shared(context, side))
        return;
    bool leader_guides = leader->tracked || !follower->tracked;
    if (leader->guiding == leader_guides && follower->guiding == follower->tracked)
        return;
    // A hand that is moving already would lose this step's motion.
    if (!leader->guiding || !leader_guides || follower->guiding)
        hold_take_up_slack(leader);
    hold_take_up_slack(follower);
    leader->guiding = leader_guides;
    follower->guiding = follower->tracked;
}

// The object kept the palm from its tracked place, and would leap there with it once held. Instead
// the difference is taken up while the hand moves, where nobody notices it.
static void wear_off_slack(hand *hand, hand_side side, float dt) {
    if (!hand->guiding || (!hand->grasp.controller && !grasp_sunk_fingers(&hand->grasp)) ||
        hand->grasp.press.links)
        return;
    float moved = max_f(hand->tracker.pace - SLACK_MIN_SPEED, 0) * dt;
    vec3 hollow = skeleton_palm_hollow(side);
    hand->slack.position =
        vec_mad(hand->slack.position, vec_sub(hollow, pose_apply(hand->slack, hollow)),
                min_f(moved / SLACK_DISTANCE, 1));
}

static float looseness_of(const grasp *grasp) {
    return grasp_opening(grasp) + LOOSENESS_PER_SPEED * grasp->intent.speed;
}

float carry_closeness(const hand hands[HAND_SIDES]) {
    float span = vec_distance(hands[HAND_LEFT].grip, hands[HAND_RIGHT].grip);
    return clamp_f(2 - span / TWO_HAND_SPAN, 0, 1);
}

// From 0 to 1: the right hand's say.
static float share_of_right(const hand hands[HAND_SIDES]) {
    const grasp *left = &hands[HAND_LEFT].grasp;
    const grasp *right = &hands[HAND_RIGHT].grasp;
    if (!left->gripping || !right->gripping)
        return 0.5F;
    float bias = clamp_f((looseness_of(left) - looseness_of(right)) / LOOSENESS_SCALE, -0.5F, 0.5F);
    return 0.5F + bias * carry_closeness(hands);
}

// The line between the grips follows the line between the hands, and the wrists give the roll about
// it.
pose carry_between(const hand hands[HAND_SIDES]) {
    const hand *left = &hands[HAND_LEFT];
    const hand *right = &hands[HAND_RIGHT];
    pose goals[HAND_SIDES] = {hold_goal(left), hold_goal(right)};
    vec3 here = pose_apply(goals[HAND_LEFT], left->grip);
    vec3 there = pose_apply(goals[HAND_RIGHT], right->grip);
    float share = share_of_right(hands);
    quat rotation = quat_blend(goals[HAND_LEFT].rotation, goals[HAND_RIGHT].rotation, share);
    vec3 span = quat_rotate(rotation, vec_sub(right->grip, left->grip));
    vec3 way = vec_unit(span, (vec3){1, 0, 0});
    float leverage = min_f(min_f(vec_length(span), vec_distance(here, there)) / TWO_HAND_SPAN, 1) *
                     4 * share * (1 - share);
    quat aligned = quat_between(way, vec_unit(vec_sub(there, here), way));
    rotation = quat_unit(quat_mul(quat_blend(QUAT_IDENTITY, aligned, leverage), rotation));
    vec3 middle = quat_rotate(rotation, vec_lerp(left->grip, right->grip, share));
    return (pose){vec_sub(vec_lerp(here, there, share), middle), rotation};
}

// An object that two hands steer moves through the fingers of both. Light fingers let it.
static void slide_through_fingers(const hand_context *context, pose aimed) {
    bool light = grasp_is_light(&context->hands[HAND_LEFT].grasp) &&
                 grasp_is_light(&context->hands[HAND_RIGHT].grasp);
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (!hand->guiding)
            continue;
        pose shared = pose_relative(hold_target(hand), aimed);
        hand->grasp.untested +=
            object_travel(&context->collision, hand->holding, hand->grasp.shared, shared);
        hand->grasp.shared = shared;
        if (light)
            hold_ask_for(hand, aimed);
    }
}

// The pose that the guiding hands together ask of the loose object that `side` carries.
static pose aim(const hand_context *context, hand_side side, float dt) {
    hand *leader = &context->hands[side];
    hand *follower = &context->hands[!side];
    wear_off_slack(leader, side, dt);
    if (!hold_is_shared(context, side))
        return hold_goal(leader);
    wear_off_slack(follower, !side, dt);
    pose aimed = leader->guiding && follower->guiding
                     ? carry_between(context->hands)
                     : hold_goal(follower->guiding ? follower : leader);
    slide_through_fingers(context, aimed);
    return aimed;
}

// Moves a joint, which is what `side` holds or is above that. The palms go with it.
static float move_with_hands(const hand_context *context, hand_side side, object_slot slot,
                             float change, bool slipping) {
    object_slot held = context->hands[side].holding;
    pose start = object_at(&context->collision, slot)->pose;
    capsule links[HAND_SIDES * HAND_JOINTS];
    joint_obstacles obstacles = {.attached = links, .slipping = slipping};
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != held)
            continue;
        form_links(&hand->proxy.form, links + obstacles.attached_count);
        obstacles.attached_count += HAND_JOINTS;
    }
    float made = push_move_joint(context, side, slot, change, obstacles);
    for (hand *hand = context->hands; made != 0 && hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != held)
            continue;
        pose moved = object_at(&context->collision, slot)->pose;
        pose frame =
            joint_hand_frame(joint_of(&context->collision, slot), start, moved, made, slipping);
        pose at = object_at(&context->collision, held)->pose;
        hand->proxy.form.palm =
            slipping ? hold_palm(hand, frame)
                     : pose_shifted(hold_palm(hand, at), vec_sub(frame.position, moved.position));
        if (slipping || !vec_equal(frame.position, moved.position))
            hold_refit(hand, at);
    }
    return made;
}

bool carry_can_slip(const collision_world *collision, object_slot slot) {
    const joint_def *joint = joint_of(collision, slot);
    const object_shape *shape = object_shape_of(collision, slot);
    if (joint->slides || object_at(collision, slot)->first_child)
        return false;
    vec3 axis = {abs_f(joint->axis.x), abs_f(joint->axis.y), abs_f(joint->axis.z)};
    vec3 across = {shape->half.x * (1 - axis.x), shape->half.y * (1 - axis.y),
                   shape->half.z * (1 - axis.z)};
    return vec_length(vec_cross(joint->axis, vec_sub(shape->centre, joint->anchor))) +
               vec_length(across) <
           KNOB_RADIUS;
}

// Moves the jointed object that `side` carries after its guiding hands.
static void turn_joint(const hand_context *context, hand_side side) {
    object_slot slot = context->hands[side].holding;
    float leads = 0;
    float guides = 0;
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != slot || !hand->guiding)
            continue;
        float lead = joint_lead(&context->collision, slot, hand->grip, hold_goal(hand));
        hand->lead = joint_unwrap(joint_of(&context->collision, slot), lead, hand->lead);
        leads += hand->lead;
        guides++;
    }
    float change = leads / guides;
    float made = move_with_hands(context, side, slot, change, false);
    // A whole hand has no space to go round among the bolts of a flange, and needs none.
    if (abs_f(change - made) > SLIP_PLAY && carry_can_slip(&context->collision, slot))
        made += move_with_hands(context, side, slot, change - made, true);
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++)
        hand->lead -= hand->holding == slot ? made : 0;
}

// What the held joint cannot give, those above it do: a lever swings its door, and a hook draws its
// trolley and its bridge along.
static void pull_joints_above(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    const collision_world *collision = &context->collision;
    const object_state *held = held_object(context, hand);
    for (object_slot slot = held->parent; slot; slot = object_at(collision, slot)->parent) {
        const object_state *above = object_at(collision, slot);
        if (!pick_joint_obeys(collision, slot) || above->holder)
            continue;
        vec3 grip = pose_apply(held->pose, hand->grip);
        vec3 pull = vec_sub(pose_apply(hold_goal(hand), hand->grip), grip);
        pull = vec_sub(pull, vec_limit(pull, PULL_PLAY));
        float lead = joint_lead(collision, slot, pose_unapply(above->pose, grip),
                                pose_shifted(above->pose, pull));
        if (vec_length2(pull) > 0)
            move_with_hands(context, side, slot, lead, false);
    }
}

static proxy_load load_of(const hand *hand) {
    uint32_t wrapping = intent_wrapping_fingers(&hand->grasp.intent);
    return (proxy_load){.object = hand->holding,
                        .part = hand->part,
                        .in_palm = hand->in_palm,
                        .still_fingers = grasp_still_fingers(&hand->grasp),
                        .wrapping_fingers = wrapping | (uint32_t)(wrapping != 0) << FINGER_THUMB};
}

// Where the object may go, of where the hands want it. One hand has no leverage to turn a thing
// that it drags.
static pose constrain(const hand_context *context, hand_side side, pose goal, float dt) {
    hand *leader = &context->hands[side];
    if (!weight_is_too_much(&context->collision, leader->holding)) {
        goal = tool_aim(context, side, goal, dt);
        leader->works_on = leader->engagement.joint;
        return leader->works_on
                   ? goal
                   : socket_guide(&context->collision, leader->holding, goal, &leader->works_on);
    }
    tool_disengage(context, side);
    pose now = held_object(context, leader)->pose;
    return weight_drag(&context->collision, leader->holding,
                       vec_sub(pose_apply(goal, leader->grip), pose_apply(now, leader->grip)),
                       hold_is_shared(context, side) ? goal.rotation : now.rotation, dt,
                       &context->caches[side].statics);
}

// A screw that is held to its hole and turned inward goes onto its thread, with no need to let go.
static void catch_thread(const hand_context *context, hand_side side, pose before, pose goal) {
    hand *hand = &context->hands[side];
    const collision_world *collision = &context->collision;
    const joint_def *joint = joint_of(collision, hand->holding);
    if (!joint->comes_out || joint->tools.count > 0 || hand->engagement.joint)
        return;
    pose start;
    seat hole = socket_find_thread(collision, hand->holding, before, goal, context->head,
                                   &context->caches[side].statics, &start);
    if (!hole.socket)
        return;
    // Or the same hand would draw it out again.
    joint_strain strain =
        joint_strain_of(joint, hand->grip, pose_unapply(start, pose_apply(goal, hand->grip)));
    if (strain.along > OUT_ALONG / 2 || strain.across > OUT_ACROSS / 2)
        return;
    socket_put(collision, hand->holding, hole);
    hold_refit(hand, start);
    hand->works_on = 0;
    hand->lead = 0;
    event_add(context->events, (step_event){.kind = EVENT_SOCKET,
                                            .user = context->user,
                                            .hand = side,
                                            .socket = hole.socket,
                                            .slot = hand->holding,
                                            .parent = hole.parent});
}

// Moves a loose object and the hands on it as one.
static void carry_loose(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *leader = &context->hands[side];
    hand *follower = hold_is_shared(context, side) ? &context->hands[!side] : NULL;
    object_state *object = held_object(context, leader);
    proxy_load load = load_of(leader);
    load.carried = true;
    load.fixed_fingers =
        !leader->grasp.controller && leader->grasp.snap.snapped && !follower &&
        (grasp_is_placed(&leader->grasp) || smoothing_fingers_are_still(&leader->grasp.smoothing));
    load.follower = follower ? &follower->proxy.form : NULL;
    pose before = object->pose;
    pose goal = aim(context, side, dt);
    target->palm = hold_palm(leader, constrain(context, side, goal, dt));
    load.passed = leader->engagement.joint;
    target->palm.rotation = quat_unit(target->palm.rotation);
    proxy_step(&leader->proxy, &context->caches[side], &context->collision, target, &load);
    leader->moved = leader->holding;
    if (follower)
        follower->proxy.form.palm = hold_palm(follower, object->pose);
    if (object->overlap != OVERLAP_NONE) {
        overlap now = object_overlap(&context->collision, leader->holding, object->pose,
                                     &context->caches[side].statics);
        object->overlap = now < object->overlap ? now : object->overlap;
    }
    tool_follow(context, side, before, goal, dt);
    if (!follower)
        catch_thread(context, side, before, goal);
}

bool carry_draws_out(const hand_context *context, hand_side side) {
    const hand *hand = &context->hands[side];
    const object_state *object = held_object(context, hand);
    if (!hand->carrying || !object->joint || object->fastened ||
        !joint_is_at_exit(&context->collision, hand->holding))
        return false;
    joint_strain strain =
        joint_strain_of(joint_of(&context->collision, hand->holding), hand->grip,
                        pose_unapply(object->pose, pose_apply(hold_goal(hand), hand->grip)));
    return hand->lead > OUT_TURN || strain.along > OUT_ALONG || strain.across > OUT_ACROSS;
}

// The world has swept the hands on a shared object already.
bool carry_keep_up(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    const object_state *object = held_object(context, hand);
    hand_form moved = hand->proxy.form;
    moved.palm = hold_palm(hand, object->pose);
    float way = vec_distance(moved.palm.position, hand->proxy.form.palm.position) +
                2 * HAND_SPAN * turn_between(moved.palm.rotation, hand->proxy.form.palm.rotation);
    if (way < FINE_SKIN / 4)
        return true;
    query_set near;
    query_set_gather(&near, &context->collision, moved.palm.position, way + 2 * HAND_SPAN,
                     &context->caches[side].statics);
    query_set_remove_parts(&near, assembly_root(&context->collision, hand->holding));
    for (int link = 0; object->joint && link < HAND_JOINTS; link++) {
        capsule end = form_link(&moved, link);
        if (query_set_stops(&near,
                            &(capsule_move){form_link(&hand->proxy.form, link), end.a, end.b}))
            return false;
    }
    hand->proxy.form.palm = moved.palm;
    return true;
}

void carry_step(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *hand = &context->hands[side];
    const grasp *grasp = &hand->grasp;
    // Fingers that rest lightly are moved by the grip snap.
    const vec3 *shape = grasp->snap.snapped && grasp_is_placed(grasp) ? hand->proxy.form.shape
                                                                      : grasp->smoothing.shape;
    for (int joint = 0; !grasp->controller && joint < HAND_JOINTS; joint++)
        target->shape[joint] = shape[joint];
    if (hand->carrying)
        choose_guides(context, side);
    if (hand->carrying && !hold_follows_object(context, hand)) {
        carry_loose(context, side, target, dt);
        return;
    }
    if (hand->carrying && held_object(context, hand)->joint) {
        if (!held_object(context, hand)->fastened)
            turn_joint(context, side);
        pull_joints_above(context, side);
    }
    target->palm = hand->proxy.form.palm; // It went with the object, and only fingers are left.
    proxy_load load = load_of(hand);
    proxy_step(&hand->proxy, &context->caches[side], &context->collision, target, &load);
}
