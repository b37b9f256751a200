// What users can reach on foot from a scene's spawns, and what they cannot.
#pragma once

#include "scene/reach/nav_grid.h"

// Keeps the work to about half a minute and 250 MB.
enum { REACH_MOST_NODES = 1000000 };

typedef struct {
    nav_grid nav; // With its duplicates marked.
    // In square metres, seen from above, of the cells that the middle of a body can be in.
    double area[ACCESS_KINDS];
    bool complete; // Otherwise the walk stopped at the limit, and no floor counts as not reached.
} reach;

// Returns false when out of memory. Either way, the caller releases `found->nav`.
bool reach_find(const baked_scene *baked, size_t most_nodes, reach *reach);

static inline double reach_total(const double area[ACCESS_KINDS]) {
    return area[ACCESS_UPRIGHT] + area[ACCESS_CROUCHING] + area[ACCESS_ONE_WAY];
}
