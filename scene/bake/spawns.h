// Makes sure that every spawn point is a legal place for a body to start from.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/description.h"

// Fills in the block's spawns. The author's are stood on their floor, and moved, with a warning, if
// a body has no room there; with none, one is found within `extent` and added to the description.
// Returns false when out of memory.
bool spawns_bake(scene_description *description, baked_scene *baked, region extent);
