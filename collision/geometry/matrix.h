// A pose as a matrix, which takes half the work of a quaternion for each point that it moves.
#pragma once

#include "collision/geometry/vec.h"

typedef struct {
    vec3 x, y, z, origin;
} matrix;

static inline matrix matrix_of(pose frame) {
    quat q = frame.rotation;
    vec3 twice = {2 * q.x, 2 * q.y, 2 * q.z};
    vec3 square = {twice.x * q.x, twice.y * q.y, twice.z * q.z};
    vec3 mixed = {twice.y * q.z, twice.z * q.x, twice.x * q.y};
    vec3 turn = vec_scale(twice, q.w);
    return (matrix){{1 - square.y - square.z, mixed.z + turn.z, mixed.y - turn.y},
                    {mixed.z - turn.z, 1 - square.x - square.z, mixed.x + turn.x},
                    {mixed.y + turn.y, mixed.x - turn.x, 1 - square.x - square.y},
                    frame.position};
}

// As pose_apply and pose_unapply, but for rounding.
INLINE_IF_NATIVE vec3 matrix_apply(const matrix *frame, vec3 local) {
    vec3 turned =
        vec_mad(vec_mad(vec_scale(frame->x, local.x), frame->y, local.y), frame->z, local.z);
    return vec_add(frame->origin, turned);
}

INLINE_IF_NATIVE vec3 matrix_unapply(const matrix *frame, vec3 point) {
    vec3 offset = vec_sub(point, frame->origin);
    return (vec3){vec_dot(offset, frame->x), vec_dot(offset, frame->y), vec_dot(offset, frame->z)};
}
