// A hand's joints four at a time. The wrist is left to the caller, and the other 24 make six fours.
#pragma once

#include "collision/geometry/simd/lanes.h"
#include "collision/input.h"

#define FROM_WRIST 0x108422U // The joints whose bones start there.

#if VEC_IS_SIMD

INLINE_IF_NATIVE lanes3 joints_load(const vec3 *at) {
    return (lanes3){{at[0].x, at[1].x, at[2].x, at[3].x},
                    {at[0].y, at[1].y, at[2].y, at[3].y},
                    {at[0].z, at[1].z, at[2].z, at[3].z}};
}

#else

// Two lanes of one and two of another, which is one instruction.
#ifdef __clang__
#define MIX(a, i, j, b, k, l) __builtin_shufflevector(a, b, i, j, 4 + (k), 4 + (l))
#else
#define MIX(a, i, j, b, k, l) __builtin_shuffle(a, b, (mask){i, j, 4 + (k), 4 + (l)})
#endif

LANE_INLINE lanes3 joints_load(const vec3 *at) {
    const stored_lanes *stored = (const stored_lanes *)at;
    lanes rows[3] = {stored[0], stored[1], stored[2]};
    lanes yz = MIX(rows[0], 1, 2, rows[1], 0, 1);
    lanes xy = MIX(rows[1], 2, 3, rows[2], 1, 2);
    return (lanes3){MIX(rows[0], 0, 3, xy, 0, 2), MIX(yz, 0, 2, xy, 1, 3),
                    MIX(yz, 1, 3, rows[2], 0, 3)};
}

LANE_INLINE void joints_store(vec3 *at, lanes3 four) {
    stored_lanes *rows = (stored_lanes *)at;
    lanes xy = MIX(four.x, 0, 2, four.y, 0, 2);
    lanes yz = MIX(four.y, 1, 3, four.z, 1, 3);
    lanes zx = MIX(four.z, 0, 2, four.x, 1, 3);
    rows[0] = MIX(xy, 0, 2, zx, 0, 2);
    rows[1] = MIX(yz, 0, 2, xy, 1, 3);
    rows[2] = MIX(zx, 1, 3, yz, 1, 3);
}

#endif

// From a value for each of four joints, and for the four `before`, to that of each one's parent.
INLINE_IF_NATIVE lanes joints_parents(lanes own, lanes before, float wrist, unsigned first) {
#if VEC_IS_SIMD
    lanes shifted = {before[3], own[0], own[1], own[2]};
#else
    lanes shifted = MIX(MIX(before, 3, 3, own, 0, 0), 0, 2, own, 1, 2);
#endif
    return choose(mask_of(FROM_WRIST >> first), splat(wrist), shifted);
}

INLINE_IF_NATIVE lanes3 joints_parents3(lanes3 own, lanes3 before, vec3 wrist, unsigned first) {
    return (lanes3){joints_parents(own.x, before.x, wrist.x, first),
                    joints_parents(own.y, before.y, wrist.y, first),
                    joints_parents(own.z, before.z, wrist.z, first)};
}

// As matrix_apply, to the bit, for all of them.
INLINE_IF_NATIVE void joints_apply(const matrix *frame, const vec3 from[HAND_JOINTS],
                                   vec3 to[HAND_JOINTS]) {
#if VEC_IS_SIMD
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        to[joint] = matrix_apply(frame, from[joint]);
#else
    matrix own = *frame;
    to[0] = matrix_apply(&own, from[0]);
    UNROLL_IF_NATIVE(6)
    for (unsigned first = 1; first < HAND_JOINTS; first += LANES)
        joints_store(to + first, matrix_apply3(&own, joints_load(from + first)));
#endif
}
