// Finds a place to stand in a scene whose author named none.
#pragma once

#include "collision/baked.h"

typedef enum { FLOOR_FOUND, FLOOR_NONE, FLOOR_NO_MEMORY } floor_result;

// Picks a roomy spot near the middle of the main floor within `extent`, facing the longest view.
// The main floor is the largest connected one, counting mostly what faces up and has walls around
// it, so that a roof or the bottom of a sky box does not win.
floor_result floor_find_spawn(const baked_scene *baked, region extent, spawn_point *spawn);
