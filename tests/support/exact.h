// Distances and crossings of one triangle, in double precision and in closed form. It shares
// nothing with the kernel that it is used to check.
#pragma once

#include <math.h>

#include "collision/geometry/vec.h"

typedef struct {
    double x, y, z;
} point3;

typedef struct {
    point3 corner[3];
} face3;

static inline point3 point_of_vec(vec3 v) {
    return (point3){v.x, v.y, v.z};
}

static inline vec3 point_to_vec(point3 p) {
    return (vec3){(float)p.x, (float)p.y, (float)p.z};
}

static inline point3 point_minus(point3 a, point3 b) {
    return (point3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline point3 point_raised(point3 a, double height) {
    return (point3){a.x, a.y + height, a.z};
}

static inline point3 point_between(point3 a, point3 b, double t) {
    return (point3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

static inline double point_dot(point3 a, point3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double point_distance(point3 a, point3 b) {
    return sqrt(point_dot(point_minus(a, b), point_minus(a, b)));
}

// Its length is twice the triangle's area.
point3 exact_normal(const face3 *face);

double exact_point_distance(const face3 *face, point3 point);
double exact_segment_distance(const face3 *face, point3 a, point3 b);

// Either triangle may have no area.
double exact_face_distance(const face3 *one, const face3 *other);

// The share of the way from a to b at which the segment passes through the triangle, or 2. `inset`
// shrinks the triangle (or, when negative, grows it) in barycentric terms.
double exact_crossing(const face3 *face, point3 a, point3 b, double inset);
