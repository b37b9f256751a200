// An index of objects by where they are on the ground, so that those far off cost nothing.
//
// The ground is cut into strips a metre wide, once along X and once along Z, which repeat every
// STRIP_COUNT metres. Each strip has a bit for every object that reaches into it. An object can be
// near a place only if it is in the strips of that place both ways.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"

enum { STRIP_COUNT = 64, STRIP_GROUP = 64 };

// For STRIP_GROUP objects with consecutive slots. All zero is empty.
typedef struct {
    uint64_t along_x[STRIP_COUNT], along_z[STRIP_COUNT];
} strip_group;

// The strips that a ball reaches into. The numbers have yet to be wrapped.
typedef struct {
    uint32_t first_x, last_x, first_z, last_z;
} strip_span;

static inline size_t strips_groups_for(uint32_t objects) {
    return objects / STRIP_GROUP + 1;
}

strip_span strips_span(vec3 centre, float radius);

// Moves the object at this index from one span to another.
void strips_move(strip_group *groups, uint32_t index, strip_span from, strip_span to);

// A bit for each object of the group that may be in the span.
uint64_t strips_find(const strip_group *group, strip_span span);
