// A set of places on a lattice, for searches that must not come back to where they have been.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"

typedef struct {
    float spacing, rise; // Of the lattice: on the level, and upward.
    uint64_t *keys;      // Owned.
    size_t size, count;
} point_set;

bool point_set_has(const point_set *set, vec3 point);

// Adds the lattice point nearest to `point`. Returns whether it was new.
bool point_set_add(point_set *set, vec3 point);

void point_set_free(point_set *set);
