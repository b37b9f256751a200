// The calls of rooms.lua, and the reads of event logs. A log is a Redis stream: an event's number
// is its id, and its other fields go by their names.
#pragma once

#include "server/storage/backend.h"
#include "server/storage/redis/connection.h"

// ---- Owning a room. These only put a call together, and the caller sends it.

// The reply has the room's latest save on any of these scenes.
void redis_begin_claim(redis_connection *redis, const char *room, const catalog *scenes);

typedef struct {
    uint64_t fence;
    bool releases; // Otherwise it renews the lease.
    bool deletes;  // The saves that Redis has go first.
    size_t users;
    const char *scene; // NULL until the room has been saved.
    bool touched;
    byte_buffer saved; // Empty if Redis has it already.
} redis_update;

// The script's `keep`. Events that have their numbers may be added. All of it is written or none.
void redis_begin_update(redis_connection *redis, const char *room, const redis_update *update);
void redis_add_event(redis_connection *redis, const logged_event *event);

// ---- Reading what any node has written, as in storage.h. These take no lease, so they move no
// room. The connection is connected, and has the cause of a failure.

bool redis_find_room(redis_connection *redis, const catalog *scenes, const char *only,
                     const char *room, byte_buffer *saved, bool *awake);
bool redis_list_rooms(redis_connection *redis, const catalog *scenes, const room_query *query);
bool redis_read_events(redis_connection *redis, const event_search *search);
