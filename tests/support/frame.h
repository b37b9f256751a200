// Frames from two directions that need not be at right angles, such as those of a hand's grip.
#pragma once

#include "collision/geometry/vec.h"

// The unit direction at right angles to the unit `axis` that is nearest to `way`.
static inline vec3 frame_square_to(vec3 way, vec3 axis) {
    return vec_unit(vec_mad(way, axis, -vec_dot(way, axis)), (vec3){axis.y, axis.z, axis.x});
}

// X is along the unit `across`, and Y as near to `ahead` as that allows.
static inline quat frame_of(vec3 across, vec3 ahead) {
    ahead = frame_square_to(ahead, across);
    return quat_from_axes(across, ahead, vec_cross(across, ahead));
}
