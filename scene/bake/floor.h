// Finds a place to stand in a scene whose author named none.
#pragma once

#include "collision/geometry/baked.h"

typedef enum { FLOOR_FOUND, FLOOR_NONE, FLOOR_NO_MEMORY } floor_result;

// Picks a spacious spot near the middle of the main floor within `extent`, facing the longest view.
//
// The main floor is the largest connected one. What is indoors counts most, and a roof or the
// inside of a block hardly at all. Of storeys that are much alike, the one at ground level wins.
// The spot is then tried with the real walker, and another is taken if furniture or a rail shuts
// it in.
floor_result floor_find_spawn(const baked_scene *baked, region extent, spawn_point *spawn);
