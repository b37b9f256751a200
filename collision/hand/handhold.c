#include "collision/hand/handhold.h"

#include "collision/hand/proxy/proxy.h"
#include "collision/object/climbable.h"

// Radians that two fingers have bent, from the back of the hand to their ends. They hold from the
// first, and let go below the second, or below this share of the most that they have bent.
#define HOLDING_BEND 1.15F
#define OPEN_BEND 0.8F
#define OPENED_SHARE 0.6F

#define CLOSING_RANGE 0.015F // From a finger that closes to what it takes hold of.
#define HOOK_PULL 0.01F      // A hook is meant once the tracked hand is this far below it.
#define HOOK_SLOPE 0.3F      // The least upward part of the normal under it.

#define SURFACE_RANGE 0.01F // The point that is held is still there while a climbable is this near.

// Of the finger that is bent second most, since one alone holds nobody up.
static float bend_of(const hand_form *form) {
    float most = 0;
    float second = 0;
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        int tip = skeleton_tip(finger);
        vec3 end = vec_sub(form->shape[tip], form->shape[tip - 2]);
        // The palm's frame has its -Z toward the knuckles. A fist's ends have turned past +Z.
        float bend = angle_of(abs_f(end.y), -end.z);
        second = max_f(second, min_f(most, bend));
        most = max_f(most, bend);
    }
    return second;
}

static bool are_several(uint32_t fingers) {
    return (fingers & (fingers - 1)) != 0;
}

static bool find_under_fingers(const hand *hand, const query_set *near, bool hooked,
                               contact *found) {
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        for (int link = skeleton_tip(finger) - 2; link <= skeleton_tip(finger); link++) {
            capsule probe = form_link(&hand->proxy.form, link);
            probe.radius += hooked ? TOUCH_OFF : CLOSING_RANGE;
            if (query_set_nearest(near, probe, found) &&
                (!hooked || found->hit.normal.y > HOOK_SLOPE))
                return true;
        }
    }
    return false;
}

static bool find_with_fingers(const hand_context *context, const hand *hand, vec3 hollow,
                              contact *found) {
    const intent *intent = &hand->grasp.intent;
    vec3 lag = vec_sub(hand->target_palm.position, hand->proxy.form.palm.position);
    bool closing =
        are_several(intent_closing_fingers(intent, smoothing_noise(&hand->grasp.smoothing)));
    bool hooking =
        lag.y < -HOOK_PULL && intent->parting == 0 && are_several(intent_steady_fingers(intent));
    if (!(closing || hooking) || vec_length(lag) > GRASP_LAG ||
        bend_of(&hand->tracker.form) < HOLDING_BEND)
        return false;
    query_set near;
    climbables_gather(&near, &context->collision, hollow, HAND_SPAN);
    return find_under_fingers(hand, &near, !closing, found);
}

// The controller may be where the hand is not: open fingers keep that off a wall.
static bool find_with_controller(const hand_context *context, hand_side side, vec3 hollow,
                                 contact *found) {
    const hand *hand = &context->hands[side];
    if (!hand->grasp.intent.squeezed || hand->grasp.intent.squeeze_fresh <= 0)
        return false;
    vec3 grip = pose_apply(hand->target_palm, skeleton_palm_hollow(side));
    query_set near;
    climbables_gather(&near, &context->collision, hollow, GRASP_LAG + CONTROLLER_REACH);
    return query_set_nearest(&near, (capsule){hollow, hollow, CONTROLLER_REACH}, found) ||
           (vec_distance(hollow, grip) <= GRASP_LAG &&
            query_set_nearest(&near, (capsule){grip, grip, CONTROLLER_REACH}, found)) ||
           find_under_fingers(hand, &near, false, found);
}

static void step_proxy(const hand_context *context, hand_side side, const hand_form *target) {
    proxy_step(&context->hands[side].proxy, &context->caches[side], &context->collision, target,
               &(proxy_load){.object = 0});
}

void handhold_seek(const hand_context *context, hand_side side, const hand_form *target) {
    hand *hand = &context->hands[side];
    if (!climbables_exist(context->collision.baked) || hand->holding || hand->waiting ||
        hand->proxy.has_riders)
        return;
    const hand_form *form = &hand->proxy.form;
    vec3 hollow = pose_apply(form->palm, skeleton_palm_hollow(side));
    contact found;
    if (!(hand->grasp.controller ? find_with_controller(context, side, hollow, &found)
                                 : find_with_fingers(context, hand, hollow, &found)) ||
        !climbable_is_in_sight(&context->collision,
                               hand->grasp.controller
                                   ? form_link(form, MIDDLE_KNUCKLE).b
                                   : vec_mad(found.hit.point, found.hit.normal, found.hit.distance),
                               &found))
        return;
    if (hand->grasp.controller) { // The hand goes to it.
        hand_form onto = *target;
        onto.palm = pose_shifted(form->palm, vec_sub(found.hit.point, hollow));
        step_proxy(context, side, &onto);
        hand->grasp.intent.squeeze_fresh = 0;
    }
    pose frame = object_frame(&context->collision, found.object);
    hand->handhold = (handhold){.held = true,
                                .object = found.object,
                                .palm = pose_relative(frame, form->palm),
                                .point = pose_unapply(frame, found.hit.point)};
}

void handhold_track(hand *hand) {
    handhold *hold = &hand->handhold;
    if (!hold->held)
        return;
    float bend = bend_of(&hand->tracker.form);
    hold->tightest = max_f(hold->tightest, bend);
    if (hand->grasp.controller ? hand->grasp.intent.squeezed
                               : bend > max_f(OPEN_BEND, OPENED_SHARE * hold->tightest))
        return;
    handhold_release(hand);
    intent_note_release(&hand->grasp.intent);
}

bool handhold_keep(const hand_context *context, hand_side side, hand_form target) {
    hand *hand = &context->hands[side];
    pose frame = object_frame(&context->collision, hand->handhold.object);
    vec3 point = pose_apply(frame, hand->handhold.point);
    query_set near;
    climbables_gather(&near, &context->collision, point, SURFACE_RANGE);
    if (vec_distance(point, context->head) > context->collision.baked->walk.reach + 2 * HAND_SPAN ||
        !query_set_overlaps(&near, (capsule){point, point, SURFACE_RANGE})) {
        handhold_release(hand);
        return false;
    }
    target.palm = pose_compose(frame, hand->handhold.palm);
    step_proxy(context, side, &target);
    return true;
}
