// Upright boxes: a rectangle on the ground, at any angle, extruded along Y.
#pragma once

#include <stddef.h>

#include "collision/geometry/vec.h"

typedef struct {
    PADDED_VEC3(centre);
    PADDED_VEC3(half); // Along its own X axis, along Y, and along its own Z axis.
    float x_x, x_z;    // Its own X axis, a level unit vector.
} upright_box;

// An axis-aligned box.
typedef struct {
    vec3 low, high;
} region;

// The box over the rectangle of least area around these points. There is at least one point; they
// are reordered, and `scratch` has space for one more than them.
upright_box upright_fit(vec3 *points, size_t count, vec3 *scratch);

// Bit 0, 1 and 2 of `index` pick the side along its X, Y and Z.
vec3 upright_corner(const upright_box *box, unsigned index);

static inline bool upright_overlaps(const upright_box *box, region space) {
    vec3 half = vec_scale(vec_sub(space.high, space.low), 0.5F);
    vec3 apart = vec_sub(vec_add(space.low, half), box->centre);
    float c = abs_f(box->x_x);
    float s = abs_f(box->x_z);
    return abs_f(apart.y) <= half.y + box->half.y &&
           abs_f(apart.x) <= half.x + c * box->half.x + s * box->half.z &&
           abs_f(apart.z) <= half.z + s * box->half.x + c * box->half.z &&
           abs_f(apart.x * box->x_x + apart.z * box->x_z) <=
               box->half.x + c * half.x + s * half.z &&
           abs_f(apart.z * box->x_x - apart.x * box->x_z) <= box->half.z + s * half.x + c * half.z;
}

static inline region region_grown(region space, float margin) {
    vec3 grow = {margin, margin, margin};
    return (region){vec_sub(space.low, grow), vec_add(space.high, grow)};
}

static inline region region_around(vec3 a, vec3 b, float margin) {
    return region_grown((region){vec_min(a, b), vec_max(a, b)}, margin);
}

static inline region region_with(region space, vec3 point) {
    return (region){vec_min(space.low, point), vec_max(space.high, point)};
}

static inline region region_union(region a, region b) {
    return (region){vec_min(a.low, b.low), vec_max(a.high, b.high)};
}

static inline bool region_overlaps(region a, region b) {
    vec3 gap = vec_max(vec_sub(a.low, b.high), vec_sub(b.low, a.high));
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}

static inline bool region_contains(region outer, region inner) {
    return inner.low.x >= outer.low.x && inner.low.y >= outer.low.y && inner.low.z >= outer.low.z &&
           inner.high.x <= outer.high.x && inner.high.y <= outer.high.y &&
           inner.high.z <= outer.high.z;
}

#define REGION_EMPTY ((region){{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}})
