// Chooses the way that users face at a spawn that was found for them.
#pragma once

#include "collision/geometry/baked.h"

// The yaw of the longest view, whatever is at its end.
float heading_longest_view(const baked_scene *baked, vec3 feet);

// The yaw with the deepest view of what is built, among those along which the real walker does not
// soon fall. What is outside `inner` is sky.
float heading_inward(const baked_scene *baked, region inner, vec3 feet);
