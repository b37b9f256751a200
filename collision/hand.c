#include "collision/hand.h"

#include <stddef.h>

#include "collision/blow.h"
#include "collision/cargo.h"
#include "collision/handle.h"
#include "collision/hold.h"
#include "collision/tolerance.h"

// How often in one step a hand pushes a joint on and follows it.
enum { MOST_PUSHES = 3 };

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
    moved->snag.seconds = 0;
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
    if (moved->holding && !hold_is_of_joint(context, moved) &&
        (moved->carrying ? bring_along(context, side) : rejoin(context, side)))
        return;
    if (moved->carrying && hold_is_shared(context, side))
        hold_release(context, !side, REASON_STUCK);
    hold_release(context, side, REASON_STUCK);
    restart_at(context, side, target);
}

static void follow(const hand_context *context, hand_side side, hand_form target, float dt) {
    hand *moved = &context->hands[side];
    if (moved->holding) {
        hold_follow(context, side, &target, dt);
    } else {
        proxy_load load = hold_load(moved);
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
    if (!hold_is_of_joint(context, moved))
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
    read->tracked = true;
    read->lost_seconds = 0;
    hold_track(context, side, input, dt);
}

// Returns whether the hand had to start again.
static bool move_hand(const hand_context *context, hand_side side, const hand_form *target,
                      rig_change change, float dt) {
    hand *moved = &context->hands[side];
    bool stuck = moved->snag.seconds >= HAND_STUCK_SECONDS;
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
        moved->snag.seconds = behind ? moved->snag.seconds + dt : 0;
        again = behind && change == RIG_TURNED;
    }
    if (again)
        restart(context, side, target);
    if (moved->tracked)
        hold_seek(context, side, target, dt);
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
