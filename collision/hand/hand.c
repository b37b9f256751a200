#include "collision/hand/hand.h"

#include "collision/hand/carry.h"
#include "collision/hand/handhold.h"
#include "collision/hand/hold.h"
#include "collision/hand/proxy/proxy.h"
#include "collision/hand/push.h"
#include "collision/hand/recovery.h"
#include "collision/hand/tracking/joint_lanes.h"

// How often in one step a hand pushes a joint on and follows it.
enum { MOST_PUSHES = 3 };

// Returns the pose that it aimed the palm at.
static pose follow(const hand_context *context, hand_side side, const hand_form *target, float dt) {
    hand *hand = &context->hands[side];
    if (hold_follows_object(context, hand) && !carry_keep_up(context, side))
        hold_release(context, side, REASON_STUCK);
    hand_form aim;
    if (hand->holding) {
        form_copy(&aim, target);
        target = &aim;
        carry_step(context, side, &aim, dt);
        if (carry_draws_out(context, side))
            hold_take_off(context, side);
    } else {
        proxy_load load = {.object = 0};
        int pushes = 0;
        do
            proxy_step(&hand->proxy, &context->caches[side], &context->collision, target, &load);
        while (pushes++ < MOST_PUSHES && push_joint(context, side, target));
    }
    if (!hand->push.object)
        hand->push = push_of_step(context, side, target);
    return target->palm;
}

void hand_lose(const hand_context *context, hand_side side, float seconds) {
    hand *hand = &context->hands[side];
    hand->tracked = false;
    hand->lost_seconds += seconds;
    if (hand->lost_seconds >= GRASP_LOST_SECONDS) {
        hold_release(context, side, REASON_UNTRACKED);
        handhold_release(hand);
        hand->grasp.intent.squeezed = false;
    }
    hand->placed = hand->holding || hand->waiting || hand->handhold.held;
}

static void read_device(const hand_context *context, hand_side side, const hand_input *input,
                        float dt) {
    hand *hand = &context->hands[side];
    bool switched = hand->grasp.controller != (input->source == HAND_CONTROLLER);
    bool continuous = hand->tracked && !switched;
    if (continuous && hand->holding) {
        tracker_read_filtered(&hand->recovery.outliers, &hand->tracker, input, side, dt);
    } else {
        tracker_read(&hand->tracker, input, side, continuous, dt);
        hand->recovery.outliers = (outlier_filter){.velocity = hand->tracker.velocity};
    }
    if (switched) {
        hold_release(context, side, REASON_UNTRACKED);
        handhold_release(hand);
    }
    if (switched || !hand->placed) {
        // A squeeze that lasts through a gap in tracking is no new one.
        bool squeezed = !switched && hand->grasp.intent.squeezed;
        grasp_reset(&hand->grasp, &hand->tracker.form, input->source == HAND_CONTROLLER);
        hand->grasp.intent.squeezed = squeezed;
    }
    hand->tracked = true;
    hand->lost_seconds = 0;
    hold_track(context, side, input, dt);
    handhold_track(hand);
}

static void move_hand(const hand_context *context, hand_side side, const hand_form *target,
                      rig_change change, float dt) {
    hand *hand = &context->hands[side];
    if (hand->handhold.held && handhold_keep(context, side, *target))
        return;
    pose before = object_frame(&context->collision, hand->holding);
    if (recovery_lets_follow(context, side, change))
        recovery_note_aim(context, side, follow(context, side, target, dt));
    recovery_resolve(context, side, target, before, change, dt);
    if (hand->tracked) {
        hold_seek(context, side, target);
        handhold_seek(context, side, target);
    }
    recovery_note_path(context, side);
}

void hands_step(const hand_context *context, const hand_input inputs[HAND_SIDES], rig_change change,
                float dt) {
    hand_form targets[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *hand = &context->hands[side];
        hand->moved = hand->turned = hand->works_on = hand->push.object = 0;
        if (inputs[side].source != HAND_UNTRACKED &&
            !((hand->holding || hand->handhold.held) && tracker_is_blank(&inputs[side])))
            read_device(context, side, &inputs[side], dt);
        else
            hand_lose(context, side, dt);
    }
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        // Through a gap in tracking, a hand that holds something stays where it was in the rig.
        hand *hand = &context->hands[side];
        if (!hand->tracked && !hand->placed)
            continue;
        tracker_target(&hand->tracker, context->rig_frame, context->head,
                       context->collision.baked->walk.reach, &targets[side]);
        hand->target_palm = targets[side].palm;
    }
    // A hand that carries goes first, so that the other can follow the object.
    const hand *right = &context->hands[HAND_RIGHT];
    bool on_left_load =
        right->holding != context->hands[HAND_LEFT].holding &&
        assembly_has(&context->collision, context->hands[HAND_LEFT].holding, right->holding);
    hand_side side = right->carrying && !on_left_load ? HAND_RIGHT : HAND_LEFT;
    for (int turn = 0; turn < HAND_SIDES; turn++, side = !side) {
        const hand *hand = &context->hands[side];
        if (hand->tracked || hand->placed)
            move_hand(context, side, &targets[side], change, dt);
    }
    if (!context->hands[HAND_LEFT].handhold.held && !context->hands[HAND_RIGHT].handhold.held)
        hold_seek_between(context);
}

static void carry_path(path_history *path, const motion *by) {
    for (int i = 0; i < path_history_count(path); i++)
        path->points[i] = motion_point(by, path->points[i]);
}

void hand_ride(hand *hand, const motion *by) {
    hand->target_palm = motion_pose(by, hand->target_palm);
    if (hand->spared)
        hand->spared_at = motion_point(by, hand->spared_at);
    if (!hand->holding)
        return;
    hand->grasp.taken_at = motion_point(by, hand->grasp.taken_at);
    hand->grasp.snap.tried_at = motion_point(by, hand->grasp.snap.tried_at);
    carry_path(&hand->recovery.head_path, by);
    carry_path(&hand->recovery.object_path, by);
}

void hand_shift(hand *hand, const motion *by) {
    proxy *proxy = &hand->proxy;
    proxy->form.palm = motion_pose(by, proxy->form.palm);
    proxy->pressing = false;
    for (uint32_t links = proxy->touching; links; links &= links - 1)
        if (!proxy->contacts[__builtin_ctz(links)].object)
            proxy->touching &= ~(links & -links);
}

void hand_show(const hand *hand, hand_side side, bool ghost, hand_view *view) {
    view->tracked = hand->tracked;
    view->touching = hand->tracked ? hand->proxy.touching : 0;

    if (!hand->tracked)
        return;
    pose palm = ghost ? hand->target_palm : hand->proxy.form.palm;
    const vec3 *shape = ghost ? hand->tracker.form.shape : hand->proxy.form.shape;
    matrix frame = matrix_of(palm);
    joints_apply(&frame, shape, view->joints);
    view->wrist = palm;
    if (side == HAND_LEFT)
        view->wrist.rotation = quat_mul(palm.rotation, (quat){0, 0, 1, 0});
}

void hand_show_exact(const hand *hand, bool ghost, exact_hand *view) {
    const hand_form *form = &hand->proxy.form;
    pose asked = hand->target_palm;
    bool same = vec_equal(form->palm.position, asked.position) &&
                form->palm.rotation.x == asked.rotation.x &&
                form->palm.rotation.y == asked.rotation.y &&
                form->palm.rotation.z == asked.rotation.z;
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        same &= vec_equal(form->shape[joint], hand->tracker.form.shape[joint]);
        view->shape[joint] = form->shape[joint];
    }
    view->palm = form->palm;
    view->tracked = hand->tracked;
    view->stopped = hand->tracked && !ghost && !same;
}
