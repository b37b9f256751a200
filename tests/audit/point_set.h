// A set of places on a lattice, for searches that must not come back to where they have been.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"

typedef struct {
    float spacing, rise; // Of the lattice: on the level, and upward.
    uint64_t *keys;      // Owned.
    size_t size, count;
} place_set;

bool places_has(const place_set *set, vec3 point);

// Adds the lattice point nearest to `point`. Returns whether it was new.
bool places_add(place_set *set, vec3 point);

void places_free(place_set *set);
