// Makes packets and their boxes from triangles. The baker and the browser both do, to the same
// bits.
#pragma once

#include "collision/geometry/mesh_bvh.h"

typedef struct {
    vec3 corner[3];
} triangle;

// Returns twice the triangle's area, and sets `normal` to a vector of that length.
double triangle_area_vector(const triangle *face, double normal[3]);

// `out` is all zero, and `count` is from 1 to PACKET_SIZE.
void packet_fill(packet *out, const triangle *faces, uint32_t count);

// Grown by the rounding error of its own centre, so that it encloses the region exactly.
branch branch_around(region extent, uint32_t child);
