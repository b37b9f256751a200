// What a room knows of an object besides what a step needs.
//
// Objects have slots, from 1, by which the solver names them: first the scene's own, in its order,
// and then those that were spawned. A spawned object's slot is used again once it has been removed,
// so clients are told its id instead, which is its state's `label`. The scene's own have their slot
// as their id.
#pragma once

#include "world/zones.h"

typedef struct {
    const source_object *source; // The scene's object that it is, or is a copy of.
    char *own_name;              // Owned; NULL unless it was spawned.
    pose home;                   // Where it was first put, and returns to.
    uint64_t changed;            // The stamp of its last change.
    bool steered;                // It has been moved, locked or unlocked from outside.
    zone_marks zones;
    vec3 seen_at; // Its centre when those were found.
} item;

static inline const char *item_name(const item *known) {
    return known->own_name ? known->own_name : known->source->name;
}
