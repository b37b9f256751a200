#include "collision/hand/hand.h"

#include "collision/hand/carry.h"
#include "collision/hand/hold.h"
#include "collision/hand/proxy/proxy.h"
#include "collision/hand/push.h"
#include "collision/hand/recovery.h"

// How often in one step a hand pushes a joint on and follows it.
enum { MOST_PUSHES = 3 };

// Returns the pose that it aimed the palm at.
static pose follow(const hand_context *context, hand_side side, hand_form target, float dt) {
    hand *moved = &context->hands[side];
    if (moved->holding) {
        carry_step(context, side, &target, dt);
    } else {
        proxy_load load = {.object = 0};
        int pushes = 0;
        do
            proxy_step(&moved->proxy, &context->caches[side], context->all, &target, &load);
        while (pushes++ < MOST_PUSHES && handle_push(context, side, &target));
    }
    if (!moved->struck.object)
        moved->struck = blow_of_step(context, side, &target);
    return target.palm;
}

void hand_lose(const hand_context *context, hand_side side, float seconds) {
    hand *lost = &context->hands[side];
    lost->tracked = false;
    lost->lost_seconds += seconds;
    if (lost->lost_seconds >= GRASP_LOST_SECONDS) {
        hold_release(context, side, REASON_UNTRACKED);
        lost->grasp.meant.squeezed = false;
    }
    lost->placed = lost->holding || lost->waiting;
}

static void read_device(const hand_context *context, hand_side side, const hand_input *input,
                        float dt) {
    hand *read = &context->hands[side];
    bool switched = read->grasp.controller != (input->source == HAND_CONTROLLER);
    bool continuous = read->tracked && !switched;
    if (continuous && read->holding) {
        glitch_read(&read->snag.tracking, &read->device, input, side, dt);
    } else {
        tracker_read(&read->device, input, side, continuous, dt);
        read->snag.tracking = (glitch){.velocity = read->device.velocity};
    }
    if (switched)
        hold_release(context, side, REASON_UNTRACKED);
    if (switched || !read->placed) {
        // A squeeze that lasts through a gap in tracking is no new one.
        bool squeezed = !switched && read->grasp.meant.squeezed;
        grasp_reset(&read->grasp, &read->device.form, input->source == HAND_CONTROLLER);
        read->grasp.meant.squeezed = squeezed;
    }
    read->tracked = true;
    read->lost_seconds = 0;
    hold_track(context, side, input, dt);
}

static void move_hand(const hand_context *context, hand_side side, const hand_form *target,
                      rig_change change, float dt) {
    hand *moved = &context->hands[side];
    pose before = object_frame(context->all, moved->holding);
    if (snag_lets_follow(context, side, change))
        snag_note_aim(context, side, follow(context, side, *target, dt));
    snag_resolve(context, side, target, before, change, dt);
    if (moved->tracked)
        hold_seek(context, side, target);
    snag_note_way(context, side);
}

void hands_step(const hand_context *context, const hand_input inputs[HAND_SIDES], rig_change change,
                float dt) {
    hand_form targets[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *read = &context->hands[side];
        read->moved = read->struck.object = 0;
        if (inputs[side].source != HAND_UNTRACKED &&
            !(read->holding && glitch_is_blank(&inputs[side])))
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
        if (moved->tracked || moved->placed)
            move_hand(context, side, &targets[side], change, dt);
    }
    hold_seek_between(context);
}

void hand_show(const hand *shown, hand_side side, bool ghost, hand_view *view) {
    view->tracked = shown->tracked;
    view->touching = shown->tracked ? shown->proxy.touching : 0;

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
