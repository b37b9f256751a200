// What a world knows of an object besides what a step needs.
#pragma once

#include "collision/object/socket.h"
#include "collision/serialize.h"
#include "world/zones.h"

typedef struct {
    const source_object *source; // The scene's object that it is, or is a copy of.
    char *own_name;              // Owned; NULL unless it was spawned.
    object_id whole;             // The top one of those that it was spawned with, or 0.
    pose home;                   // Where it was first put, and returns to.
    seat home_seat;              // Its first socket, if any, and its first parent...
    pose home_mount;             // ...and how it sat there.
    uint64_t changed;            // The stamp of its last change.
    bool commanded;              // It has been moved, locked or unlocked from outside.
    bool embedded;               // The last command that put it somewhere put it inside something.
    event_reason stop;           // The one that its joint is at, if any.
    bool running;                // It moved by itself in the last step.
    object_links links;          // As clients know them...
    uint64_t links_changed;      // ...since this stamp.
    zone_marks zones;
    vec3 seen_at; // Its centre when those were found.
} object_info;

static inline const char *object_info_name(const object_info *info) {
    return info->own_name ? info->own_name : info->source->name;
}
