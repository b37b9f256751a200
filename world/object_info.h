// What a world knows of an object besides what a step needs.

#pragma once

#include "world/zones.h"

typedef struct {
    const source_object *source; // The scene's object that it is, or is a copy of.
    char *own_name;              // Owned; NULL unless it was spawned.
    pose home;                   // Where it was first put, and returns to.
    uint64_t changed;            // The stamp of its last change.
    bool commanded;              // It has been moved, locked or unlocked from outside.
    zone_marks zones;
    vec3 seen_at; // Its centre when those were found.
} object_info;

static inline const char *object_info_name(const object_info *info) {
    return info->own_name ? info->own_name : info->source->name;
}
