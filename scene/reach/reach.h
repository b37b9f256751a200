// What users can reach on foot from a scene's spawns, and what they cannot.
#pragma once

#include "scene/reach/nav_grid.h"

// Keeps the memory to about 250 MB.
enum { REACH_MOST_NODES = 1000000 };

typedef struct {
    nav_grid nav; // With its duplicates marked.
    // In square metres, seen from above, of the cells that the middle of a body can be in.
    double area[ACCESS_KINDS];
    bool complete;  // Otherwise the walk stopped at a limit, and no floor counts as not reached.
    double seconds; // Of CPU time, that the search was allowed.
} reach;

// Stops after `seconds` of CPU time. Returns false when out of memory. Either way, the caller
// releases `found->nav`.
bool reach_find(const baked_scene *baked, size_t most_nodes, double seconds, reach *reach);

static inline double reach_total(const double area[ACCESS_KINDS]) {
    return area[ACCESS_UPRIGHT] + area[ACCESS_CROUCHING] + area[ACCESS_ONE_WAY];
}
