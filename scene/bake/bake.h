// Turns a description's meshes into the baked block.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/description.h"

// Returns the block, which the caller frees, or NULL when out of memory. It has space for the
// description's spawns, or for one, which are left for spawns_bake to fill in.
baked_scene *bake_block(const scene_description *description, const double origin[3], float lowest);
