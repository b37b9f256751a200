// Gathers the triangles that the cheap tests let through. A packet seldom has more than two or
// three, and the exact test costs the same for one lane as for all.
#pragma once

#include "collision/geometry/simd/triangles.h"

#define ALL_LANES ((1U << LANES) - 1)

typedef struct {
    triangles faces;
    uint32_t numbers[LANES];
    unsigned used; // Lanes, as bits. The others hold triangles that are of no account.
} batch;

// The lanes from `first` on that are not spare.
LANE_INLINE unsigned lanes_filled(const packet *source, unsigned first) {
    return ((1U << source->count) - 1) >> first & ALL_LANES;
}

FORCED_INLINE_IF_NATIVE void copy_lane(lanes3 *to, unsigned slot, const lanes3 *from,
                                       unsigned lane) {
    to->x[slot] = from->x[lane];
    to->y[slot] = from->y[lane];
    to->z[slot] = from->z[lane];
}

// Takes as many of the `wanted` lanes as it has space for, and returns the rest. `number` is that
// of the triangle in the first lane.
FORCED_INLINE_IF_NATIVE unsigned batch_take(batch *some, const triangles *faces, unsigned wanted,
                                            uint32_t number) {
    if (!some->used) {
        // In rows, since the compiler would copy the whole as a string, which is slow to start.
        some->faces.corner[0] = faces->corner[0];
        some->faces.corner[1] = faces->corner[1];
        some->faces.corner[2] = faces->corner[2];
        some->faces.normal = faces->normal;
        for (unsigned lane = 0; lane < LANES; lane++)
            some->numbers[lane] = number + lane;
        some->used = wanted;
        return 0;
    }
    for (unsigned spare = ~some->used & ALL_LANES; spare && wanted;) {
        unsigned slot = take_lane(&spare);
        unsigned lane = take_lane(&wanted);
        for (int k = 0; k < 3; k++)
            copy_lane(&some->faces.corner[k], slot, &faces->corner[k], lane);
        copy_lane(&some->faces.normal, slot, &faces->normal, lane);
        some->numbers[slot] = number + lane;
        some->used |= 1U << slot;
    }
    return wanted;
}
