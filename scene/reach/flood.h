// Finds what can be reached on foot, by walking the server's own body from cell to cell.
//
// The body walks, and drops off edges. It does not teleport, or run fast enough to clear a gap.
#pragma once

#include "scene/reach/nav_grid.h"

// Fills an empty grid with the nodes that are reached from these spawns, the nearest first. If it
// gets full, nodes that lead to what was left out are taken to have a way back.
void flood_from(nav_grid *nav, const spawn_point *spawns, size_t count);
