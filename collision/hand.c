#include "collision/hand.h"

#include <stddef.h>

#include "collision/blow.h"
#include "collision/cargo.h"
#include "collision/handle.h"
#include "collision/hold.h"
#include "collision/pick.h"
#include "collision/seat.h"
#include "collision/tolerance.h"

// How often in one step a hand pushes a joint on and follows it.
enum { MOST_PUSHES = 3 };

static bool holds_joint(const hand_context *context, const hand *holder) {
    return holder->holding && object_at(context->all, holder->holding)->joint;
}

static proxy_load load_of(const hand *holder) {
    return (proxy_load){.object = holder->holding,
                        .in_palm = holder->in_palm,
                        .still_fingers = grasp_still_fingers(&holder->grasp),
                        .wrapping_fingers = grasp_wrapping_fingers(&holder->grasp)};
}

static bool fits_at(const hand_context *context, hand_side side, uint32_t object, pose at) {
    const object_shape *shape =
        baked_shape(context->all.baked, object_at(context->all, object)->shape);
    // A controller holds at a small distance, which a wall could slip into.
    capsule between = {context->hands[side].proxy.form.palm.position, pose_apply(at, shape->centre),
                       0};
    vicinity walls;
    vicinity_of_barriers(&walls, context->all, baked_statics(context->all.baked, LAYER_FINE),
                         between);
    return !vicinity_overlaps(&walls, between) &&
           cargo_overlap(context->all, object, at, &context->caches[side].statics) == OVERLAP_NONE;
}

static void restart_at(const hand_context *context, hand_side side, const hand_form *target) {
    hand *moved = &context->hands[side];
    proxy_restart(&moved->proxy, &context->caches[side], context->all, target, context->head,
                  context->shoulder, moved->holding);
    moved->placed = true;
    moved->stuck_seconds = 0;
}

// Brings a tool along to where the hand is tracked, or else nearer to the chest, where there is
// more likely to be room. The fingers keep their grip on the way.
static bool bring_along(const hand_context *context, hand_side side) {
    hand *moved = &context->hands[side];
    hand_form grip = moved->proxy.form;
    grip.palm = moved->target_palm;
    moved->slack = POSE_IDENTITY;
    vec3 centre =
        baked_shape(context->all.baked, object_at(context->all, moved->holding)->shape)->centre;
    vec3 inward =
        vec_sub(vec_raise(context->shoulder, -CHEST_DROP), pose_apply(hold_wish(moved), centre));
    for (int third = 0; third <= 3; third++) {
        grip.palm.position = vec_mad(moved->target_palm.position, inward, (float)third / 3);
        restart_at(context, side, &grip);
        pose arrival = pose_compose(moved->proxy.form.palm, moved->in_palm);
        if (fits_at(context, side, moved->holding, arrival)) {
            object_move(context->all, moved->holding, arrival);
            moved->moved = moved->holding;
            return true;
        }
    }
    return false;
}

// A second hand takes its place on the object again, if it can get there.
static bool rejoin(const hand_context *context, hand_side side) {
    hand *rider = &context->hands[side];
    hand_form grip = rider->proxy.form;
    grip.palm = hold_palm(rider, object_at(context->all, rider->holding)->pose);
    restart_at(context, side, &grip);
    return vec_distance(rider->proxy.form.palm.position, grip.palm.position) < FINE_SKIN;
}

// Starts the hand again from the head.
static void restart(const hand_context *context, hand_side side, const hand_form *target) {
    hand *moved = &context->hands[side];
    if (moved->holding && !holds_joint(context, moved) &&
        (moved->carrying ? bring_along(context, side) : rejoin(context, side)))
        return;
    if (moved->carrying && hold_is_shared(context, side))
        hold_release(context, !side, REASON_STUCK);
    hold_release(context, side, REASON_STUCK);
    restart_at(context, side, target);
}

// Moves a loose object and the hands on it as one.
static void carry(const hand_context *context, hand_side side, hand_form *target, float dt) {
    hand *carrier = &context->hands[side];
    hand *rider = hold_is_shared(context, side) ? &context->hands[!side] : NULL;
    object_state *object = object_at(context->all, carrier->holding);
    proxy_load load = load_of(carrier);
    load.carried = true;
    load.rider = rider ? &rider->proxy.form : NULL;
    target->palm = hold_palm(carrier, hold_aim(context, side, dt));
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

static void follow(const hand_context *context, hand_side side, hand_form target, float dt) {
    hand *moved = &context->hands[side];
    proxy_load load = load_of(moved);
    if (moved->carrying)
        hold_choose_guides(context, side);
    if (moved->carrying && !holds_joint(context, moved)) {
        carry(context, side, &target, dt);
    } else if (moved->holding) {
        if (moved->carrying)
            handle_turn(context, side);
        target.palm = moved->proxy.form.palm; // It went with the object, and only fingers are left.
        proxy_step(&moved->proxy, &context->caches[side], context->all, &target, &load);
    } else {
        int pushes = 0;
        do
            proxy_step(&moved->proxy, &context->caches[side], context->all, &target, &load);
        while (pushes++ < MOST_PUSHES && handle_push(context, side, &target));
    }
    if (!moved->struck.object)
        moved->struck = blow_of_step(context, side, &target);
}

// How far the hand is from where it is tracked. On a wheel the palm swings round, and the grip
// counts.
static float left_behind(const hand_context *context, const hand *moved) {
    if (moved->holding && !moved->guiding)
        return 0;
    if (!holds_joint(context, moved))
        return vec_distance(moved->proxy.form.palm.position, moved->target_palm.position);
    pose now = object_at(context->all, moved->holding)->pose;
    return vec_distance(pose_apply(now, moved->grip), pose_apply(hold_wish(moved), moved->grip));
}

void hand_lose(const hand_context *context, hand_side side, float seconds) {
    hand *lost = &context->hands[side];
    lost->tracked = false;
    lost->lost_seconds += seconds;
    if (lost->lost_seconds >= GRASP_LOST_SECONDS)
        hold_release(context, side, REASON_UNTRACKED);
    lost->placed = lost->holding || lost->waiting;
}

static void read_device(const hand_context *context, hand_side side, const hand_input *input,
                        float dt) {
    hand *read = &context->hands[side];
    bool switched = read->grasp.controller != (input->source == HAND_CONTROLLER);
    tracker_read(&read->device, input, side, read->tracked && !switched, dt);
    if (switched)
        hold_release(context, side, REASON_UNTRACKED);
    if (switched || !read->placed)
        grasp_reset(&read->grasp, &read->device.form, input);
    grasp_track(&read->grasp, &read->device.form, input, dt);
    read->tracked = true;
    read->lost_seconds = 0;
    if ((read->holding || read->waiting) && grasp_opened(&read->grasp))
        hold_release(context, side, REASON_OPENED);
}

// Returns whether the hand had to start again.
static bool move_hand(const hand_context *context, hand_side side, const hand_form *target,
                      rig_change change, float dt) {
    hand *moved = &context->hands[side];
    bool stuck = moved->stuck_seconds >= HAND_STUCK_SECONDS;
    if (stuck) {
        // Of two hands that are pulled apart, the second gives way.
        bool shared = moved->carrying && hold_is_shared(context, side);
        hold_release(context, shared ? !side : side, REASON_STUCK);
        stuck = !shared;
    }
    bool again = stuck || change == RIG_JUMPED || !moved->placed;
    if (!again) {
        follow(context, side, *target, dt);
        bool behind = left_behind(context, moved) > HAND_STUCK_DISTANCE;
        moved->stuck_seconds = behind ? moved->stuck_seconds + dt : 0;
        again = behind && change == RIG_TURNED;
    }
    if (again)
        restart(context, side, target);
    if (moved->tracked && !moved->holding)
        hold_seek(context, side);
    else if (moved->tracked)
        pick_more_fingers(&moved->grasp, &moved->proxy, moved->holding);
    if (moved->tracked && moved->holding)
        seat_step(moved, side, &context->caches[side], context->all, target);
    return again;
}

void hands_step(const hand_context *context, const hand_input inputs[HAND_SIDES], rig_change change,
                float dt) {
    hand_form targets[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *read = &context->hands[side];
        read->moved = read->struck.object = 0;
        if (inputs[side].source != HAND_UNTRACKED)
            read_device(context, side, &inputs[side], dt);
        else
            hand_lose(context, side, dt);
    }
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        // Through a gap in tracking, a hand that holds something stays where it was in the rig.
        hand *aimed = &context->hands[side];
        if (!aimed->tracked && !aimed->placed)
            continue;
        targets[side] = tracker_target(&aimed->device, context->rig_frame, context->head,
                                       context->all.baked->walk.reach);
        aimed->target_palm = targets[side].palm;
    }
    // A hand that carries goes first, so that the other can follow the object.
    hand_side side = context->hands[HAND_RIGHT].carrying ? HAND_RIGHT : HAND_LEFT;
    for (int turn = 0; turn < HAND_SIDES; turn++, side = !side) {
        const hand *moved = &context->hands[side];
        if ((moved->tracked || moved->placed) &&
            move_hand(context, side, &targets[side], change, dt) && hold_is_shared(context, side))
            change = RIG_JUMPED;
    }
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

void hand_show_exact(const hand *shown, bool ghost, exact_hand *view) {
    const hand_form *form = &shown->proxy.form;
    pose asked = shown->target_palm;
    bool same = vec_equal(form->palm.position, asked.position) &&
                form->palm.rotation.x == asked.rotation.x &&
                form->palm.rotation.y == asked.rotation.y &&
                form->palm.rotation.z == asked.rotation.z;
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        same &= vec_equal(form->shape[joint], shown->device.form.shape[joint]);
        view->shape[joint] = form->shape[joint];
    }
    view->palm = form->palm;
    view->tracked = shown->tracked;
    view->stopped = shown->tracked && !ghost && !same;
}
