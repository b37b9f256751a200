// An index of objects by where they are on the ground, so that those far off cost nothing.
//
// The ground is cut into strips a metre wide, once along X and once along Z, which repeat every
// STRIP_COUNT metres. Each strip has a bit for every object that reaches into it. An object can be
// near a place only if it is in the strips of that place both ways.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"

enum { STRIP_COUNT = 64, BROADPHASE_GROUP = 64 };

// For BROADPHASE_GROUP objects with consecutive slots. All zero is empty.
typedef struct {
    uint64_t along_x[STRIP_COUNT], along_z[STRIP_COUNT];
} broadphase_group;

// The strips that a ball reaches into. The numbers have yet to be wrapped.
typedef struct {
    uint32_t first_x, last_x, first_z, last_z;
} broadphase_span;

static inline size_t broadphase_groups_for(uint32_t objects) {
    return objects / BROADPHASE_GROUP + 1;
}

broadphase_span broadphase_span_of(vec3 centre, float radius);

// Moves the object at this index from one span to another.
void broadphase_move(broadphase_group *groups, uint32_t index, broadphase_span from,
                     broadphase_span to);

// A bit for each object of the group that may be in the span.
uint64_t broadphase_find(const broadphase_group *group, broadphase_span span);
