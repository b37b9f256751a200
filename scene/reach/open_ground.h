// Recognises open ground, where a body can go anywhere and need not be walked cell by cell.
#pragma once

#include "collision/geometry/baked.h"

// A plane through `point` that rises by `slope.x` and `slope.z` for each metre along those axes.
typedef struct {
    vec3 point, slope;
} ground_plane;

static inline float ground_plane_height(ground_plane ground, vec3 point) {
    return ground.point.y + vec_dot(ground.slope, vec_level(vec_sub(point, ground.point)));
}

// How far open ground may be from its plane: so little that no two parts are over a step apart.
float open_ground_roughness(const baked_scene *baked);

// The plane of the triangle under `feet`. Returns false if there is none, or it is not gentle.
bool open_ground_plane(const baked_scene *baked, vec3 feet, ground_plane *ground);

// Whether ground close to that plane covers the rectangle under `area`, and a body's radius around
// it, with nothing else up to `headroom` above.
bool open_ground_covers(const baked_scene *baked, ground_plane ground, region area, float headroom);
