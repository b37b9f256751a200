// Geometry by brute force in double precision, sharing nothing with the kernel that it checks.
#pragma once

#include <math.h>
#include <stddef.h>

#include "scene/bake/triangle.h"

double reference_point_distance(const triangle *face, vec3 point);

// From the segment ab to the nearest of these triangles, or `most` if that is less.
double reference_distance_within(const triangle *faces, size_t count, vec3 a, vec3 b, double most);

static inline double reference_distance(const triangle *faces, size_t count, vec3 a, vec3 b) {
    return reference_distance_within(faces, count, a, b, INFINITY);
}

// The share of the way from a to b at which the segment first passes through a triangle, or 2.
// `inset` shrinks each triangle (or, when negative, grows it) in barycentric terms.
double reference_crossing(const triangle *faces, size_t count, vec3 a, vec3 b, double inset);
