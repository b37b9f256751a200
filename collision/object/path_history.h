// Where something has been, as a short list of points: all of the last few, and the corners of the
// way before them.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"

enum { BREADCRUMBS_MOST = 12 };

// It is made of 32-bit numbers alone. All zero is empty.
typedef struct {
    uint32_t count;
    vec3 points[BREADCRUMBS_MOST]; // Oldest first. The last is where it is now.
} breadcrumbs;

// A count that was copied from another machine has not been checked.
static inline int breadcrumbs_count(const breadcrumbs *way) {
    return way->count < BREADCRUMBS_MOST ? (int)way->count : BREADCRUMBS_MOST;
}

void breadcrumbs_add(breadcrumbs *way, vec3 point);
