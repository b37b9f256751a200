// A hand as a palm and the joints around it, whether tracked or resolved.
//
// It has 25 links. Link j is the capsule from the parent of joint j to joint j, with that joint's
// radius; the wrist's link is a ball.
#pragma once

#include "collision/geometry/assembly.h"
#include "collision/hand/tracking/skeleton.h"

typedef struct {
    pose palm;
    vec3 shape[HAND_JOINTS]; // In the palm's frame.
    float radii[HAND_JOINTS];
} hand_form;

#define ALL_LINKS ((1U << HAND_JOINTS) - 1)

// In pieces, since the compiler would copy the whole as a string, which is slow to start.
static inline void form_copy(hand_form *to, const hand_form *from) {
    if (VEC_IS_SIMD) {
        *to = *from;
        return;
    }
    to->palm = from->palm;
    to->shape[0] = from->shape[0];
    __builtin_memcpy(to->shape + 1, from->shape + 1, 12 * sizeof(vec3));
    __builtin_memcpy(to->shape + 13, from->shape + 13, 12 * sizeof(vec3));
    __builtin_memcpy(to->radii, from->radii, sizeof to->radii);
}

// In the palm's frame.
INLINE_IF_NATIVE capsule form_own_link(const hand_form *form, int joint) {
    return (capsule){form->shape[skeleton_parent(joint)], form->shape[joint], form->radii[joint]};
}

INLINE_IF_NATIVE capsule form_link(const hand_form *form, int joint) {
    return (capsule){pose_apply(form->palm, form->shape[skeleton_parent(joint)]),
                     pose_apply(form->palm, form->shape[joint]), form->radii[joint]};
}

// How far a link reaches behind a plane.
INLINE_IF_NATIVE float form_link_depth(const hand_form *form, int joint, vec3 point, vec3 normal) {
    vec3 own = quat_rotate(quat_inverse(form->palm.rotation), normal);
    return form->radii[joint] + vec_dot(vec_sub(point, form->palm.position), normal) -
           min_f(vec_dot(form->shape[skeleton_parent(joint)], own),
                 vec_dot(form->shape[joint], own));
}

static inline void form_links(const hand_form *form, capsule links[HAND_JOINTS]) {
    for (int link = 0; link < HAND_JOINTS; link++)
        links[link] = form_link(form, link);
}

// At least the links, as bits, that are not in the same place in both. WebAssembly is spared the
// code, and is told that all have moved.
static inline uint32_t form_moved_links(const hand_form *one, const hand_form *other) {
    if (VEC_IS_SIMD || !pose_equal(one->palm, other->palm) ||
        !vec_equal(one->shape[0], other->shape[0]))
        return ALL_LINKS;
    uint32_t joints = 0;
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        joints |= (uint32_t)!vec_equal(one->shape[joint], other->shape[joint]) << joint;
    return (joints | joints << 1) & ALL_LINKS;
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

// Of the three joints that bend.
INLINE_IF_NATIVE vec3 finger_middle(const vec3 shape[HAND_JOINTS], int finger) {
    int tip = skeleton_tip(finger);
    return vec_scale(vec_add(vec_add(shape[tip], shape[tip - 1]), shape[tip - 2]), 1.0F / 3);
}

// The links of a finger that bend, as bits.
static inline uint32_t finger_links(int finger) {
    return 7U << (skeleton_tip(finger) - 2);
}

// Whether a link comes within `gap` of an object, and with `found`, where.
INLINE_IF_NATIVE bool form_link_nearest(const hand_form *form, int link, float gap,
                                        const collision_world *collision, object_slot slot,
                                        contact *found) {
    capsule probe = form_link(form, link);
    probe.radius += gap;
    return object_nearest(collision, slot, probe, found);
}

// Whether any of these links does.
INLINE_IF_NATIVE bool form_is_within(const hand_form *form, uint32_t links, float gap,
                                     const collision_world *collision, object_slot slot) {
    for (; links; links &= links - 1)
        if (form_link_nearest(form, __builtin_ctz(links), gap, collision, slot, NULL))
            return true;
    return false;
}
