// Hands out baked triangles one at a time, for work that is too rare to need a SIMD query.
#pragma once

#include "collision/geometry/baked.h"

typedef struct {
    vec3 corner[3];
    vec3 normal; // By its winding. Zero for a sliver.
} face;

// Returns false to stop.
typedef bool face_visitor(const face *found, void *context);

// Visits each triangle under `tree` whose bounds overlap `space`. Returns false if it was stopped.
bool faces_under(const baked_scene *baked, uint32_t tree, region space, face_visitor *visit,
                 void *context);

// The bounds of all that a body can meet: REGION_EMPTY if there is nothing.
region faces_extent(const baked_scene *baked);

// The first triangle that a body would meet along the unit `direction`, within `most`.
bool faces_ray(const baked_scene *baked, vec3 from, vec3 direction, float most, mesh_hit *hit);

static inline region face_extent(const face *face) {
    return region_with(region_around(face->corner[0], face->corner[1], 0), face->corner[2]);
}

// The height of the triangle's plane, which is not upright, over or under a point.
static inline float face_height(const face *face, vec3 point) {
    vec3 offset = vec_level(vec_sub(point, face->corner[0]));
    return face->corner[0].y - vec_dot(face->normal, offset) / face->normal.y;
}

static inline float face_area(const face *face) {
    const vec3 *corner = face->corner;
    return vec_length(vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]))) / 2;
}
