// What a room knows of an object besides what a step needs.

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
