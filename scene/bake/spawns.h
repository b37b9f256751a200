// Makes sure that every spawn point is a legal place for a body to start from.
#pragma once

#include "scene/bake/ground.h"

typedef struct {
    supplied_ground ground;
    // The first spawn, as the scene's fingerprint has it. For one that was found, this is where the
    // solid shape alone puts it, facing the longest view.
    spawn_point hashed_spawn;
} found_start;

// Fills in the block's spawns. The author's are stood on their floor, and moved, with a warning, if
// a body has no room there. With none, one is found and added to the description; and if that needs
// a ground, the block is replaced by one that has it. `whole` bounds the static geometry, and
// `inner` all of it but the sky. Returns false when out of memory.
bool spawns_bake(scene_description *description, baked_scene **baked, region whole, region inner,
                 found_start *start);
