// Convex hulls of a few points, and the distance between two, by GJK.
//
// A hull is only its points: it has no faces, and may be flat, a segment or one point.
#pragma once

#include <stdint.h>

#include "collision/geometry/matrix.h"

enum { HULL_BLOCK = 4, HULL_MOST_POINTS = 32 };

// Points side by side. Spare lanes repeat a point of the hull.
typedef struct {
    float x[HULL_BLOCK], y[HULL_BLOCK], z[HULL_BLOCK];
} hull_block;

// A view that owns nothing. It stands for all that is within `radius` of the points' hull.
typedef struct {
    const hull_block *blocks;
    uint32_t count;
    float radius;
} hull;

static inline vec3 hull_point(const hull *shape, uint32_t index) {
    const hull_block *block = &shape->blocks[index / HULL_BLOCK];
    index %= HULL_BLOCK;
    return (vec3){block->x[index], block->y[index], block->z[index]};
}

// Points are set in order, from 0.
static inline void hull_set_point(hull_block *blocks, uint32_t index, vec3 point) {
    hull_block *block = &blocks[index / HULL_BLOCK];
    for (uint32_t lane = index % HULL_BLOCK; lane < HULL_BLOCK; lane++) {
        block->x[lane] = point.x;
        block->y[lane] = point.y;
        block->z[lane] = point.z;
    }
}

// The point that is farthest along `way`. The hull may have any number of points.
uint32_t hull_support(const hull *shape, vec3 way);

// The points of two hulls that were last nearest, from which the next search starts.
typedef struct {
    uint8_t count; // 0 when there has been no search.
    uint8_t points[3][2];
} hull_simplex;

// Two hulls are met in the frame of the second, in which `frame` places the first.
typedef struct {
    // The gap along the normal, so no more than their distance. It is under 0 where the radii meet.
    float distance;
    vec3 normal;    // From the second toward the first.
    vec3 points[2]; // The nearest of each, with no radius, in its own frame.
    hull_simplex simplex;
    bool overlap; // Even with no radii they meet. The normal is then as it was, and has no points.
} hull_gap;

// Brings `gap` up to date, starting from its simplex or else from its normal. A distance that is
// over `enough` is found only roughly.
void hull_distance(const hull pair[2], const matrix *frame, float enough, hull_gap *gap);

// The gap between them along a unit normal.
float hull_gap_along(const hull pair[2], const matrix *frame, vec3 normal);

// Whether they stay apart while the points of the first go straight from one frame to another,
// given a normal at each end that has a gap along it.
bool hull_stays_apart(const hull pair[2], const matrix *from, vec3 from_normal, const matrix *to,
                      vec3 to_normal);
