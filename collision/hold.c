#include "collision/hold.h"

#include <stddef.h>

#include "collision/handle.h"
#include "collision/loosen.h"
#include "collision/pick.h"
#include "collision/seat.h"
#include "collision/throw.h"
#include "collision/tolerance.h"

static void emit(const hand_context *context, event_kind kind, hand_side side, uint32_t object,
                 event_reason reason) {
    event_add(
        context->events,
        (step_event){
            .kind = kind, .reason = reason, .user = context->user, .object = object, .hand = side});
}

// From now on, the tracked hand as it is asks for the object where it is.
static void take_up_slack(hand *holder) {
    holder->slack = pose_relative(holder->target_palm, holder->proxy.form.palm);
    holder->lead = 0;
}

void hold_release(const hand_context *context, hand_side side, event_reason reason) {
    hand *holder = &context->hands[side];
    holder->waiting = 0;
    if (!holder->holding)
        return;
    object_state *object = object_at(context->all, holder->holding);
    emit(context, EVENT_RELEASE, side, holder->holding, reason);
    object->hands &= ~(1U << side);
    holder->spared = holder->holding;
    holder->spared_at = holder->target_palm.position;
    if (object->hands) {
        hand *other = &context->hands[!side];
        other->carrying = other->guiding = true;
        other->snag = (snag){0};
        take_up_slack(other);
        if (reason == REASON_STUCK && !object->joint) // The hands were pulled apart.
            other->slack = POSE_IDENTITY;
    } else {
        object->holder = 0;
        if (reason == REASON_OPENED && !object->joint)
            throw_from(holder, context->rig_frame.rotation, object);
    }
    holder->holding = 0;
    holder->carrying = holder->guiding = false;
}

// The middle of the part of the object that the fingers are around; only two may touch it yet. With
// a controller, it is the part nearest to the thing that the user really holds.
static vec3 find_grip(const hand *closed, hand_side side, surroundings all, uint32_t object) {
    const hand_form *form = &closed->proxy.form;
    pose frame = object_at(all, object)->pose;
    region extent = REGION_EMPTY;
    contact found;
    for (int link = 0; link < HAND_JOINTS && !closed->grasp.controller; link++) {
        capsule probe = form_link(form, link);
        probe.radius += GRIP_RANGE;
        if (object_nearest(all, object, probe, &found))
            extent = region_with(extent, pose_unapply(frame, found.hit.point));
    }
    if (extent.low.x <= extent.high.x)
        return vec_lerp(extent.low, extent.high, 0.5F);
    vec3 hollow = pose_apply(closed->target_palm, skeleton_palm_hollow(side));
    bool near = object_nearest(all, object, (capsule){hollow, hollow, HAND_SPAN}, &found);
    return pose_unapply(frame, near ? found.hit.point : hollow);
}

static void take_if_free(const hand_context *context, hand_side side) {
    hand *holder = &context->hands[side];
    object_state *object = object_at(context->all, holder->waiting);
    if (object->locked || (object->holder && object->holder != context->user))
        return;
    holder->holding = holder->waiting;
    holder->waiting = 0;
    holder->carrying = holder->guiding = !object->holder;
    if (holder->carrying && !object->joint)
        loosen(context->all, holder->holding, &context->caches[side].statics);
    object->holder = context->user;
    object->hands |= 1U << side;
    object->velocity = object->spin = (vec3){0, 0, 0};
    holder->in_palm = pose_relative(holder->proxy.form.palm, object->pose);
    holder->in_palm.rotation = quat_unit(holder->in_palm.rotation);
    holder->grip = find_grip(holder, side, context->all, holder->holding);
    take_up_slack(holder);
    holder->proxy.bearing_count = 0;
    holder->proxy.pressing = false; // It pressed on what now moves with it.
    emit(context, EVENT_GRAB, side, holder->holding, REASON_NONE);
}

static bool still_near(const hand *waiter, surroundings all) {
    capsule reach = form_link(&waiter->proxy.form, skeleton_tip(FINGER_INDEX));
    reach.a = form_link(&waiter->proxy.form, skeleton_tip(FINGER_THUMB)).b;
    reach.radius = GRASP_PENDING_RANGE + (waiter->grasp.controller ? CONTROLLER_REACH : 0);
    return object_nearest(all, waiter->waiting, reach, NULL);
}

void hold_claim(const hand_context *context, hand_side side) {
    hand *waiter = &context->hands[side];
    if (waiter->waiting && !still_near(waiter, context->all))
        waiter->waiting = 0;
    if (waiter->waiting)
        take_if_free(context, side);
}

static void seek(const hand_context *context, hand_side side) {
    hand *seeker = &context->hands[side];
    hold_claim(context, side);
    if (seeker->waiting || seeker->holding)
        return;
    hand_form target = seeker->device.form;
    target.palm = seeker->target_palm;
    seeker->waiting = pick_object(&seeker->grasp, &seeker->proxy, &target, context->all, side,
                                  &context->caches[side].statics);
    if (seeker->waiting)
        take_if_free(context, side);
    if (seeker->waiting)
        emit(context, EVENT_REFUSED, side, seeker->waiting,
             object_at(context->all, seeker->waiting)->locked ? REASON_LOCKED : REASON_HELD);
}

void hold_track(const hand_context *context, hand_side side, const hand_input *input, float dt) {
    hand *read = &context->hands[side];
    grasp_track(&read->grasp, &read->device.form, input, dt);
    if ((read->holding || read->waiting) && grasp_opened(&read->grasp))
        hold_release(context, side, REASON_OPENED);
}

void hold_seek(const hand_context *context, hand_side side, const hand_form *target, float dt) {
    (void)dt;
    hand *moved = &context->hands[side];
    if (!moved->holding)
        seek(context, side);
    else
        pick_more_fingers(&moved->grasp, &moved->proxy, moved->holding);
    if (moved->holding)
        seat_step(moved, side, &context->caches[side], context->all, target);
}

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
        take_up_slack(carrier);
    take_up_slack(rider);
    carrier->guiding = carrier_guides;
    rider->guiding = rider->tracked;
}

// The object kept the palm from its tracked pose, and would leap there with it once held. Instead
// the difference is taken up while the hand moves, where nobody notices it.
static pose wish_with_less_slack(hand *holder, float dt) {
    float moved = max_f(holder->device.pace - SLACK_MIN_SPEED, 0) * dt;
    float share = min_f(moved / SLACK_DISTANCE, 1);
    holder->slack = (pose){vec_scale(holder->slack.position, 1 - share),
                           quat_blend(holder->slack.rotation, QUAT_IDENTITY, share)};
    return hold_wish(holder);
}

// The line between the grips follows the line between the hands, and the wrists give the roll about
// it.
static pose between_both(const hand *one, pose its_wish, const hand *other, pose other_wish) {
    vec3 here = pose_apply(its_wish, one->grip);
    vec3 there = pose_apply(other_wish, other->grip);
    quat rotation = quat_blend(its_wish.rotation, other_wish.rotation, 0.5F);
    vec3 span = quat_rotate(rotation, vec_sub(other->grip, one->grip));
    vec3 way = vec_unit(span, (vec3){1, 0, 0});
    float leverage = min_f(min_f(vec_length(span), vec_distance(here, there)) / TWO_HAND_SPAN, 1);
    quat aligned = quat_between(way, vec_unit(vec_sub(there, here), way));
    rotation = quat_unit(quat_mul(quat_blend(QUAT_IDENTITY, aligned, leverage), rotation));
    vec3 middle = quat_rotate(rotation, vec_lerp(one->grip, other->grip, 0.5F));
    return (pose){vec_sub(vec_lerp(here, there, 0.5F), middle), rotation};
}

// The pose that the guiding hands together ask of the loose object that `side` carries.
static pose aim(const hand_context *context, hand_side side, float dt) {
    hand *carrier = &context->hands[side];
    hand *rider = &context->hands[!side];
    if (!hold_is_shared(context, side) || !rider->guiding)
        return wish_with_less_slack(carrier, dt);
    pose riders_wish = wish_with_less_slack(rider, dt);
    return carrier->guiding
               ? between_both(carrier, wish_with_less_slack(carrier, dt), rider, riders_wish)
               : riders_wish;
}

proxy_load hold_load(const hand *holder) {
    return (proxy_load){.object = holder->holding,
                        .in_palm = holder->in_palm,
                        .still_fingers = grasp_still_fingers(&holder->grasp),
                        .wrapping_fingers = grasp_wrapping_fingers(&holder->grasp)};
}

// Moves a loose object and the hands on it as one.
static void carry(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *carrier = &context->hands[side];
    hand *rider = hold_is_shared(context, side) ? &context->hands[!side] : NULL;
    object_state *object = object_at(context->all, carrier->holding);
    proxy_load load = hold_load(carrier);
    load.carried = true;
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

void hold_follow(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *moved = &context->hands[side];
    proxy_load load = hold_load(moved);
    if (moved->carrying)
        choose_guides(context, side);
    if (moved->carrying && !hold_is_of_joint(context, moved)) {
        carry(context, side, target, dt);
        return;
    }
    if (moved->carrying)
        handle_turn(context, side);
    target->palm = moved->proxy.form.palm; // It went with the object, and only fingers are left.
    proxy_step(&moved->proxy, &context->caches[side], context->all, target, &load);
}
