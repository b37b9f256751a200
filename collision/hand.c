#include "collision/hand.h"

#include "collision/cargo.h"
#include "collision/tolerance.h"

static void emit(const hand_context *context, event_kind kind, hand_side side, uint32_t object,
                 event_reason reason) {
    event_add(context->events, (step_event){kind, reason, context->user, object, side});
}

static void fix_to_palm(hand *holder, const object_state *object) {
    holder->in_palm = pose_relative(holder->proxy.form.palm, object->pose);
    holder->in_palm.rotation = quat_unit(holder->in_palm.rotation);
    holder->slack = pose_relative(holder->target_palm, holder->proxy.form.palm);
}

// The object kept the palm from its tracked pose, and would leap there with it once held. Instead
// the difference is taken up while the hand moves, where nobody notices it.
static pose with_slack(hand *holder, pose target, float dt) {
    float moved = max_f(vec_length(holder->device.velocity) - SLACK_MIN_SPEED, 0) * dt;
    float share = min_f(moved / SLACK_DISTANCE, 1);
    holder->slack = (pose){vec_scale(holder->slack.position, 1 - share),
                           quat_blend(holder->slack.rotation, QUAT_IDENTITY, share)};
    return pose_compose(target, holder->slack);
}

static void throw_from(const hand_context *context, const hand *holder, object_state *object) {
    quat turn = context->rig_frame.rotation;
    pose palm = holder->proxy.form.palm;
    vec3 spin = quat_rotate(turn, holder->device.spin);
    vec3 velocity = vec_add(quat_rotate(turn, holder->device.velocity),
                            vec_cross(spin, vec_sub(object->centre, palm.position)));
    bool held_back =
        vec_distance(palm.position, pose_apply(holder->target_palm, holder->slack.position)) >
        GRASP_BLOCKED_CONTACT;
    if (!held_back && vec_length(velocity) >= THROW_MIN_SPEED) {
        object->velocity = vec_limit(velocity, THROW_MAX_SPEED);
        object->spin = spin;
    }
}

void hand_release(const hand_context *context, hand_side side, event_reason reason) {
    hand *holder = &context->hands[side];
    holder->waiting = 0;
    if (!holder->holding)
        return;
    object_state *object = object_at(context->all, holder->holding);
    emit(context, EVENT_RELEASE, side, holder->holding, reason);
    object->hands &= ~(1U << side);
    if (object->hands) {
        hand *other = &context->hands[!side];
        other->carrying = true;
        fix_to_palm(other, object);
    } else {
        object->holder = 0;
        if (reason == REASON_OPENED)
            throw_from(context, holder, object);
    }
    holder->holding = 0;
    holder->carrying = false;
}

static void take_if_free(const hand_context *context, hand_side side) {
    hand *holder = &context->hands[side];
    object_state *object = object_at(context->all, holder->waiting);
    if (object->holder && object->holder != context->user)
        return;
    holder->holding = holder->waiting;
    holder->waiting = 0;
    holder->carrying = !object->holder;
    if (holder->carrying)
        cargo_loosen(context->all, holder->holding, &context->caches[side].statics);
    object->holder = context->user;
    object->hands |= 1U << side;
    object->velocity = object->spin = (vec3){0, 0, 0};
    fix_to_palm(holder, object);
    holder->proxy.bearing_count = 0;
    holder->proxy.pressing = false; // It pressed on what now moves with it.
    emit(context, EVENT_GRAB, side, holder->holding, REASON_NONE);
}

static bool still_near(const hand *waiter, surroundings all) {
    capsule reach = form_link(&waiter->proxy.form, skeleton_tip(FINGER_INDEX));
    reach.a = form_link(&waiter->proxy.form, skeleton_tip(FINGER_THUMB)).b;
    reach.radius = GRASP_PENDING_RANGE + (waiter->grasp.controller ? CONTROLLER_REACH : 0);
    contact found;
    return object_nearest(all, waiter->waiting, reach, &found);
}

void hand_claim(const hand_context *context, hand_side side) {
    hand *waiter = &context->hands[side];
    if (waiter->waiting && !still_near(waiter, context->all))
        waiter->waiting = 0;
    if (waiter->waiting)
        take_if_free(context, side);
}

static void seek_grasp(const hand_context *context, hand_side side) {
    hand *seeker = &context->hands[side];
    hand_claim(context, side);
    if (seeker->waiting || seeker->holding)
        return;
    seeker->waiting = grasp_find(&seeker->grasp, &seeker->proxy, context->all, side,
                                 &context->caches[side].statics);
    if (seeker->waiting)
        take_if_free(context, side);
    if (seeker->waiting)
        emit(context, EVENT_REFUSED, side, seeker->waiting, REASON_HELD);
}

static bool fits_at(const hand_context *context, hand_side side, uint32_t object, pose at) {
    const object_shape *shape =
        baked_shape(context->all.baked, object_at(context->all, object)->shape);
    // A controller holds at a small distance, which a wall could slip into.
    capsule between = {context->hands[side].proxy.form.palm.position, pose_apply(at, shape->centre),
                       0};
    surface statics = baked_statics(context->all.baked, LAYER_FINE);
    return !surface_overlaps(&statics, between) &&
           cargo_overlap(context->all, object, at, &context->caches[side].statics) == OVERLAP_NONE;
}

// Starts the hand again from the head. What it carries comes along if it fits there.
static void restart(const hand_context *context, hand_side side, hand_form target) {
    hand *moved = &context->hands[side];
    if (moved->holding) { // The fingers keep their grip on the way.
        target = moved->proxy.form;
        target.palm = moved->target_palm;
        moved->slack = POSE_IDENTITY;
    }
    proxy_restart(&moved->proxy, &context->caches[side], context->all, &target, context->head,
                  context->shoulder, moved->holding);
    moved->placed = true;
    moved->stuck_seconds = 0;
    if (!moved->carrying)
        return;
    pose arrival = pose_compose(moved->proxy.form.palm, moved->in_palm);
    if (fits_at(context, side, moved->holding, arrival))
        object_move(context->all, moved->holding, arrival);
    else
        hand_release(context, side, REASON_STUCK);
}

static void follow(const hand_context *context, hand_side side, hand_form target, float dt) {
    hand *moved = &context->hands[side];
    proxy_load load = {moved->holding, moved->carrying, moved->in_palm,
                       grasp_still_fingers(&moved->grasp)};
    if (moved->carrying)
        target.palm = with_slack(moved, target.palm, dt);
    else if (moved->holding) // The second hand stays where it took hold.
        target.palm = pose_compose(object_at(context->all, moved->holding)->pose,
                                   pose_relative(moved->in_palm, POSE_IDENTITY));
    proxy_step(&moved->proxy, &context->caches[side], context->all, &target, &load);
    if (moved->carrying) {
        object_state *object = object_at(context->all, moved->holding);
        if (object->overlap != OVERLAP_NONE) {
            overlap now = cargo_overlap(context->all, moved->holding, object->pose,
                                        &context->caches[side].statics);
            object->overlap = now < object->overlap ? now : object->overlap;
        }
    }

    float behind = vec_distance(moved->proxy.form.palm.position, moved->target_palm.position);
    moved->stuck_seconds = behind > HAND_STUCK_DISTANCE ? moved->stuck_seconds + dt : 0;
}

void hand_lose(const hand_context *context, hand_side side, float seconds) {
    hand *lost = &context->hands[side];
    lost->tracked = false;
    lost->lost_seconds += seconds;
    if (lost->lost_seconds >= GRASP_LOST_SECONDS)
        hand_release(context, side, REASON_UNTRACKED);
    lost->placed = lost->holding || lost->waiting;
}

static void read_device(const hand_context *context, hand_side side, const hand_input *input,
                        float dt) {
    hand *read = &context->hands[side];
    bool switched = read->grasp.controller != (input->source == HAND_CONTROLLER);
    tracker_read(&read->device, input, side, read->tracked && !switched, dt);
    if (switched)
        hand_release(context, side, REASON_UNTRACKED);
    if (switched || !read->placed)
        grasp_reset(&read->grasp, &read->device.form, input);
    grasp_track(&read->grasp, &read->device.form, input, dt);
    read->tracked = true;
    read->lost_seconds = 0;
    if ((read->holding || read->waiting) && grasp_opened(&read->grasp))
        hand_release(context, side, REASON_OPENED);
}

void hand_step(const hand_context *context, hand_side side, const hand_input *input, bool jumped,
               float dt) {
    hand *stepped = &context->hands[side];
    if (input->source != HAND_UNTRACKED)
        read_device(context, side, input, dt);
    else
        hand_lose(context, side, dt);
    if (!stepped->tracked && !stepped->placed)
        return;

    // Through a gap in tracking, a hand that holds something stays where it was in the rig.
    hand_form target = tracker_target(&stepped->device, context->rig_frame, context->head,
                                      context->all.baked->walk.reach);
    stepped->target_palm = target.palm;
    bool stuck = stepped->stuck_seconds >= HAND_STUCK_SECONDS;
    if (stuck)
        hand_release(context, side, REASON_STUCK);
    if (stuck || jumped || !stepped->placed)
        restart(context, side, target);
    else
        follow(context, side, target, dt);
    if (stepped->tracked && !stepped->holding)
        seek_grasp(context, side);
}

blow hand_blow(const hand *holder, quat rig_rotation) {
    const proxy *resolved = &holder->proxy;
    if (!holder->carrying || !resolved->struck)
        return (blow){0};
    float speed =
        vec_dot(quat_rotate(rig_rotation, holder->device.velocity), resolved->struck_normal);
    return (blow){speed < -BLOW_MIN_SPEED ? resolved->struck : 0, holder->holding,
                  vec_scale(resolved->struck_normal, speed)};
}

void hand_show(const hand *shown, hand_side side, bool ghost, hand_view *view) {
    view->tracked = shown->tracked;
    view->touching = shown->tracked ? shown->proxy.touching : 0;
    view->holding = shown->holding;
    if (!shown->tracked)
        return;
    pose palm = ghost ? shown->target_palm : shown->proxy.form.palm;
    const vec3 *shape = ghost ? shown->device.form.shape : shown->proxy.form.shape;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        view->joints[joint] = pose_apply(palm, shape[joint]);
    view->wrist = palm;
    if (side == HAND_LEFT)
        view->wrist.rotation = quat_mul(palm.rotation, (quat){0, 0, 1, 0});
}
