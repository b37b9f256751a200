// Zones: named boxes that things are in or not. They are numbered from 1, in the description's
// order.
#pragma once

#include "collision/geometry/collision_world.h"
#include "scene/scene.h"

// A bit for each zone. All zero is none.
typedef struct {
    uint64_t words[SCENE_MAX_ZONES / 64];
} zone_marks;

typedef struct {
    pose frame;
    vec3 half;
    object_slot parent; // The object that carries it, or 0...
    pose local;         // ...and where it is on that.
    bool gone;          // With its parent.
} zone_box;

typedef struct {
    zone_box *boxes; // Owned.
    uint32_t count;
    bool moved; // One has, since whoever looks for what is in them last cleared this.
} zone_set;

static inline bool zone_marked(const zone_marks *marks, uint32_t zone) {
    return marks->words[(zone - 1) / 64] >> (zone - 1) % 64 & 1;
}

static inline void zone_mark(zone_marks *marks, uint32_t zone) {
    marks->words[(zone - 1) / 64] |= UINT64_C(1) << (zone - 1) % 64;
}

// Returns false when out of memory.
bool zones_open(zone_set *set, const scene *scene);
void zones_close(zone_set *set);

// Brings those on objects to where these are.
void zones_follow(zone_set *set, const collision_world *collision);

// The zones that the line from `a` to `b` meets. Those of `before` reach a little further, so that
// what trembles at an edge enters once.
zone_marks zones_meeting(const zone_set *set, vec3 a, vec3 b, const zone_marks *before);
