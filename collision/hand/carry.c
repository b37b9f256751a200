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
    hand *carrier = &context->hands[side];
    hand *rider = &context->hands[!side];
    if (!hold_is_shared(context, side))
        return;
    bool carrier_guides = carrier->tracked || !rider->tracked;
    if (carrier->guiding == carrier_guides && rider->guiding == rider->tracked)
        return;
    // A hand that is moving already would lose this step's motion.
    if (!carrier->guiding || !carrier_guides || rider->guiding)
        hold_take_up_slack(carrier);
    hold_take_up_slack(rider);
    carrier->guiding = carrier_guides;
    rider->guiding = rider->tracked;
}

// The object kept the palm from its tracked place, and would leap there with it once held. Instead
// the difference is taken up while the hand moves, where nobody notices it.
static void wear_off_slack(hand *holder, hand_side side, float dt) {
    if (!holder->guiding || (!holder->grasp.controller && !grasp_sunk_fingers(&holder->grasp)) ||
        holder->grasp.press.links)
        return;
    float moved = max_f(holder->device.pace - SLACK_MIN_SPEED, 0) * dt;
    vec3 hollow = skeleton_palm_hollow(side);
    holder->slack.position =
        vec_mad(holder->slack.position, vec_sub(hollow, pose_apply(holder->slack, hollow)),
                min_f(moved / SLACK_DISTANCE, 1));
}

static float looseness_of(const grasp *hold) {
    return grasp_opening(hold) + LOOSENESS_PER_SPEED * hold->meant.speed;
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
    pose wishes[HAND_SIDES] = {hold_wish(left), hold_wish(right)};
    vec3 here = pose_apply(wishes[HAND_LEFT], left->grip);
    vec3 there = pose_apply(wishes[HAND_RIGHT], right->grip);
    float share = share_of_right(hands);
    quat rotation = quat_blend(wishes[HAND_LEFT].rotation, wishes[HAND_RIGHT].rotation, share);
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
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (!on->guiding)
            continue;
        pose shared = pose_relative(hold_target(on), aimed);
        on->grasp.untested += cargo_travel(context->all, on->holding, on->grasp.shared, shared);
        on->grasp.shared = shared;
        if (light)
            hold_ask_for(on, aimed);
    }
}

// The pose that the guiding hands together ask of the loose object that `side` carries.
static pose aim(const hand_context *context, hand_side side, float dt) {
    hand *carrier = &context->hands[side];
    hand *rider = &context->hands[!side];
    wear_off_slack(carrier, side, dt);
    if (!hold_is_shared(context, side))
        return hold_wish(carrier);
    wear_off_slack(rider, !side, dt);
    pose aimed = carrier->guiding && rider->guiding ? carry_between(context->hands)
                                                    : hold_wish(rider->guiding ? rider : carrier);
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
static void handle_turn(const hand_context *context, hand_side side) {
    object_slot slot = context->hands[side].holding;
    bool slides = joint_of(context->all, slot)->slides;
    capsule links[HAND_SIDES * HAND_JOINTS];
    joint_company company = {.riders = links};
    float leads = 0;
    float guides = 0;
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != slot)
            continue;
        form_links(&on->proxy.form, links + company.rider_count);
        company.rider_count += HAND_JOINTS;
        if (!on->guiding)
            continue;
        float lead = joint_lead(context->all, slot, on->grip, hold_wish(on));
        on->lead = slides ? lead : unwrap(lead, on->lead);
        leads += on->lead;
        guides++;
    }
    float made = push_move_joint(context, side, slot, leads / guides, company);
    for (hand *on = context->hands; made != 0 && on < context->hands + HAND_SIDES; on++) {
        if (on->holding == slot) {
            on->lead -= made;
            on->proxy.form.palm = hold_palm(on, object_at(context->all, slot)->pose);
        }
    }
}

static proxy_load load_of(const hand *holder) {
    uint32_t wrapping = intent_wrapping_fingers(&holder->grasp.meant);
    return (proxy_load){.object = holder->holding,
                        .in_palm = holder->in_palm,
                        .still_fingers = grasp_still_fingers(&holder->grasp),
                        .wrapping_fingers = wrapping | (uint32_t)(wrapping != 0) << FINGER_THUMB};
}

// Moves a loose object and the hands on it as one.
static void carry_loose(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *carrier = &context->hands[side];
    hand *rider = hold_is_shared(context, side) ? &context->hands[!side] : NULL;
    object_state *object = held_object(context, carrier);
    proxy_load load = load_of(carrier);
    load.carried = true;
    load.fixed_fingers =
        !carrier->grasp.controller && carrier->grasp.seat.seated && !rider &&
        (grasp_is_placed(&carrier->grasp) || smoothing_fingers_are_still(&carrier->grasp.smoothed));
    load.rider = rider ? &rider->proxy.form : NULL;
    target->palm = hold_palm(carrier, aim(context, side, dt));
    target->palm.rotation = quat_unit(target->palm.rotation);
    proxy_step(&carrier->proxy, &context->caches[side], context->all, target, &load);
    carrier->moved = carrier->holding;
    if (rider)
        rider->proxy.form.palm = hold_palm(rider, object->pose);
    if (object->overlap != OVERLAP_NONE) {
        overlap now = cargo_overlap(context->all, carrier->holding, object->pose,
                                    &context->caches[side].statics);
        object->overlap = now < object->overlap ? now : object->overlap;
    }
}

void carry_step(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *moved = &context->hands[side];
    const grasp *hold = &moved->grasp;
    // Fingers that rest lightly are moved by their seat.
    const vec3 *shape =
        hold->seat.seated && grasp_is_placed(hold) ? moved->proxy.form.shape : hold->smoothed.shape;
    for (int joint = 0; !hold->controller && joint < HAND_JOINTS; joint++)
        target->shape[joint] = shape[joint];
    if (moved->carrying)
        choose_guides(context, side);
    if (moved->carrying && !hold_is_of_joint(context, moved)) {
        carry_loose(context, side, target, dt);
        return;
    }
    if (moved->carrying)
        handle_turn(context, side);
    target->palm = moved->proxy.form.palm; // It went with the object, and only fingers are left.
    proxy_load load = load_of(moved);
    proxy_step(&moved->proxy, &context->caches[side], context->all, target, &load);
}
