// A hand as a palm and the joints around it, whether tracked or resolved.
//
// It has 25 links. Link j is the capsule from the parent of joint j to joint j, with that joint's
// radius; the wrist's link is a ball.
#pragma once

#include "collision/geometry/collision_world.h"
#include "collision/hand/tracking/skeleton.h"

typedef struct {
    pose palm;
    vec3 shape[HAND_JOINTS]; // In the palm's frame.
    float radii[HAND_JOINTS];
} hand_form;

INLINE_IF_NATIVE capsule form_link(const hand_form *form, int joint) {
    return (capsule){pose_apply(form->palm, form->shape[skeleton_parent(joint)]),
                     pose_apply(form->palm, form->shape[joint]), form->radii[joint]};
}

static inline void form_links(const hand_form *form, capsule links[HAND_JOINTS]) {
    for (int link = 0; link < HAND_JOINTS; link++)
        links[link] = form_link(form, link);
}

// In the palm's frame. It is the mean of nine joints, so it has a third of their noise.
INLINE_IF_NATIVE vec3 form_palm_middle(const hand_form *form) {
    vec3 sum = form->shape[0];
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        int root = skeleton_root(finger);
        sum = vec_add(sum, vec_add(form->shape[root], form->shape[root + 1]));
    }
    return vec_scale(sum, 1.0F / 9);
}

// The links of a finger that bend, as bits.
static inline uint32_t finger_links(int finger) {
    return 7U << (skeleton_tip(finger) - 2);
}

// Whether any link comes within `gap` of an object.
INLINE_IF_NATIVE bool form_is_within(const hand_form *form, collision_world collision,
                                     object_slot slot, float gap) {
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule probe = form_link(form, link);
        probe.radius += gap;
        if (object_nearest(collision, slot, probe, NULL))
            return true;
    }
    return false;
}
