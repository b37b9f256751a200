// Zones: named boxes that things are in or not. They are numbered from 1, in the description's
// order.
#pragma once

#include "scene/scene.h"

// A bit for each zone. All zero is none.
typedef struct {
    uint64_t words[SCENE_MAX_ZONES / 64];
} zone_marks;

typedef struct {
    pose frame;
    vec3 half;
} zone_box;

typedef struct {
    zone_box *boxes; // Owned.
    uint32_t count;
} zone_set;

static inline bool zone_marked(const zone_marks *marks, uint32_t zone) {
    return marks->words[(zone - 1) / 64] >> (zone - 1) % 64 & 1;
}

// Returns false when out of memory.
bool zones_open(zone_set *set, const scene *scene);
void zones_close(zone_set *set);

// The zones that the line from `a` to `b` meets. Those of `before` reach a little further, so that
// what trembles at an edge enters once.
zone_marks zones_meeting(const zone_set *set, vec3 a, vec3 b, const zone_marks *before);
