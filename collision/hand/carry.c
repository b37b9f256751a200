#include "collision/hand/carry.h"

#include <stddef.h>

#include "collision/hand/proxy/proxy.h"
#include "collision/hand/push.h"
#include "collision/object/object_sweep.h"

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
            object_travel(context->collision, hand->holding, hand->grasp.shared, shared);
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

// A hand that goes on round after the wheel has stopped is still ahead of it past the half turn,
// and has to come back the way that it went. After a whole turn it has slipped round to where it
// began.
static float unwrap(float lead, float before) {
    float gap = before - lead;
    lead += gap > VEC_PI ? 2 * VEC_PI : gap < -VEC_PI ? -2 * VEC_PI : 0;
    return abs_f(lead) < 2 * VEC_PI ? lead : lead > 0 ? lead - 2 * VEC_PI : lead + 2 * VEC_PI;
}

// Moves the jointed object that `side` carries after its guiding hands. The palms go with it.
static void turn_joint(const hand_context *context, hand_side side) {
    object_slot slot = context->hands[side].holding;
    bool slides = joint_of(context->collision, slot)->slides;
    capsule links[HAND_SIDES * HAND_JOINTS];
    joint_obstacles obstacles = {.attached = links};
    float leads = 0;
    float guides = 0;
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != slot)
            continue;
        form_links(&hand->proxy.form, links + obstacles.attached_count);
        obstacles.attached_count += HAND_JOINTS;
        if (!hand->guiding)
            continue;
        float lead = joint_lead(context->collision, slot, hand->grip, hold_goal(hand));
        hand->lead = slides ? lead : unwrap(lead, hand->lead);
        leads += hand->lead;
        guides++;
    }
    float made = push_move_joint(context, side, slot, leads / guides, obstacles);
    for (hand *hand = context->hands; made != 0 && hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding == slot) {
            hand->lead -= made;
            hand->proxy.form.palm = hold_palm(hand, object_at(context->collision, slot)->pose);
        }
    }
}

static proxy_load load_of(const hand *hand) {
    uint32_t wrapping = intent_wrapping_fingers(&hand->grasp.intent);
    return (proxy_load){.object = hand->holding,
                        .in_palm = hand->in_palm,
                        .still_fingers = grasp_still_fingers(&hand->grasp),
                        .wrapping_fingers = wrapping | (uint32_t)(wrapping != 0) << FINGER_THUMB};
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
    target->palm = hold_palm(leader, aim(context, side, dt));
    target->palm.rotation = quat_unit(target->palm.rotation);
    proxy_step(&leader->proxy, &context->caches[side], context->collision, target, &load);
    leader->moved = leader->holding;
    if (follower)
        follower->proxy.form.palm = hold_palm(follower, object->pose);
    if (object->overlap != OVERLAP_NONE) {
        overlap now = object_overlap(context->collision, leader->holding, object->pose,
                                     &context->caches[side].statics);
        object->overlap = now < object->overlap ? now : object->overlap;
    }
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
    if (hand->carrying && !hold_is_of_joint(context, hand)) {
        carry_loose(context, side, target, dt);
        return;
    }
    if (hand->carrying)
        turn_joint(context, side);
    target->palm = hand->proxy.form.palm; // It went with the object, and only fingers are left.
    proxy_load load = load_of(hand);
    proxy_step(&hand->proxy, &context->caches[side], context->collision, target, &load);
}
