// A copy of how a room is, which is quick to take and which another thread can put into words.
#pragma once

#include "server/room/saved_room.h"

typedef struct {
    proto_object now;
    size_t source;   // Among the scene's objects.
    char *own_name;  // Owned; NULL unless it was spawned.
    uint32_t socket; // From 1, or 0.
    object_id parent;
    bool locked;
    zone_marks zones;
} reported_object;

typedef struct {
    user_id id;
    proto_role role;
    bool connected;
    char name[PROTO_MAX_NAME + 1], subject[PROTO_MAX_NAME + 1];
    double head[PROTO_POSE], feet[3]; // A spectator has none of the rest.
    object_id holding[HAND_SIDES], ground;
    zone_marks zones;
} reported_user;

// Zero is an empty one.
typedef struct {
    const served_scene *served; // With a reference.
    uint64_t tick;
    recording_id recording;
    proto_layers layers;
    reported_user *users;
    reported_object *objects;
    size_t user_count, object_count;
    list orphans; // Of orphan, in a report of the whole room.
} report;

report report_room(const room_contents *contents);

// The same with only one object, or one user, who must be in the room.
report report_object(const room_contents *contents, object_id id);
report report_user(const room_contents *contents, user_id id);

// Of a room that is not awake here. If it is `awake` on another server, its users are connected.
bool report_saved(const byte_buffer *saved, const catalog *scenes, bool awake, report *report,
                  failure *error);

void report_free(report *report);
