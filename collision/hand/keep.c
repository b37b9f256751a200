#include "collision/hand/keep.h"

#include "collision/geometry/tolerance.h"

// The middle of the palm (0) or of the bending part of a finger (1 to 5), in scene space.
static vec3 middle_of(const hand_form *form, int group) {
    if (group == 0)
        return pose_apply(form->palm, form_palm_middle(form));
    const vec3 *shape = form->shape;
    int tip = skeleton_tip(group - 1);
    vec3 sum = vec_add(vec_add(shape[tip], shape[tip - 1]), shape[tip - 2]);
    return pose_apply(form->palm, vec_scale(sum, 1.0F / 3));
}

// How far the tracked link lies behind the plane on which its proxy rests.
static float depth_behind(const hand_form *target, int link, const contact *kept) {
    capsule tracked = form_link(target, link);
    return tracked.radius - min_f(vec_dot(vec_sub(tracked.a, kept->hit.point), kept->hit.normal),
                                  vec_dot(vec_sub(tracked.b, kept->hit.point), kept->hit.normal));
}

void keep_note(proxy *hand, collision_world all, const hand_form *target, object_slot held) {
    float deepest = 0;
    for (uint32_t left = hand->touching; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        contact kept = proxy_contact(hand, all, link);
        float depth = depth_behind(target, link, &kept);
        if (depth <= deepest || (held && kept.object == held) ||
            proxy_carries(hand, all, kept.object))
            continue;
        capsule resolved = form_link(&hand->form, link);
        float gap = min_f(vec_dot(vec_sub(resolved.a, kept.hit.point), kept.hit.normal),
                          vec_dot(vec_sub(resolved.b, kept.hit.point), kept.hit.normal)) -
                    resolved.radius;
        // A link that is only near its contact has not arrived yet, and must not be held back.
        if (gap < 2 * FINE_SKIN) {
            deepest = depth;
            hand->pressed_link = link;
        }
    }
    hand->pressing = deepest > 0;
    if (!hand->pressing)
        return;
    hand->tested[0] = middle_of(target, 0);
    for (int group = 1; group <= HAND_FINGERS; group++)
        hand->tested[group] = vec_sub(middle_of(target, group), hand->tested[0]);
    hand->tested_frames = 1;
}

bool keep_holds(proxy *hand, collision_world all, const hand_form *target) {
    if (!hand->pressing)
        return false;
    contact kept = proxy_contact(hand, all, hand->pressed_link);
    if (depth_behind(target, hand->pressed_link, &kept) <= 0)
        return false;

    vec3 normal = kept.hit.normal;
    vec3 palm = middle_of(target, 0);
    vec3 drift = vec_sub(palm, hand->tested[0]);
    vec3 sideways = vec_mad(drift, normal, -vec_dot(drift, normal));
    float rise = vec_dot(vec_sub(palm, middle_of(&hand->form, 0)), normal);
    if ((hand->supple ? abs_f(rise) : rise) > KEEP_PALM_DRIFT ||
        vec_length(sideways) > KEEP_PALM_DRIFT)
        return false;
    // One frame's noise would put the fingers off centre for as long as the contact is kept.
    float weight = hand->tested_frames < KEEP_MEAN_FRAMES ? 1 / (float)++hand->tested_frames : 0;
    for (int group = 1; group <= HAND_FINGERS; group++) {
        vec3 own = vec_sub(vec_sub(middle_of(target, group), palm), hand->tested[group]);
        if (vec_length(own) > KEEP_FINGER_DRIFT)
            return false;
        hand->tested[group] = vec_mad(hand->tested[group], own, weight);
    }
    return true;
}
