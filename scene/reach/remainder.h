// Finds the floor that a flood did not reach.
#pragma once

#include "scene/reach/nav_grid.h"

// Adds, with ACCESS_NONE, the places not yet in the atlas where a body could stand upright. The
// upper side of a ceiling is left out: floor faces up, or the way that it does under the first
// place.
void remainder_add(atlas *chart);
