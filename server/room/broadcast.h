// What a room says besides its states: messages to one user or to all, and its events, which
// also go to the event log and to its recording.
#pragma once

#include "server/room/room_internal.h"

// Who gave a command: an instructor in the room, or with no `user` a program, through the API.
typedef struct {
    uint32_t user;
    const char *name, *subject; // Either may be NULL or empty.
} command_source;

// Nothing is sent to a user who has no link. `except` may be NULL.
void broadcast_send(room *room, const room_member *member, const server_message *message);
void broadcast_to_all(room *room, const room_member *except, const server_message *message);

// Announces the world's current events. `by` is NULL unless a command caused them.
void broadcast_events(room *room, const command_source *by);

// `reason` may be NULL.
void broadcast_join(room *room, const room_member *member, const char *reason);

// For a user who is `leaving`, and off the roster.
void broadcast_leave(room *room, const room_member *member, const command_source *by);

// An event that names the room's recording. `reason` may be NULL.
void broadcast_recording(room *room, const char *kind, const char *reason,
                         const command_source *by);

// The object in a slot, as `welcome` and `added` list it. It lasts until the world changes.
proto_item broadcast_item(const room *room, uint32_t slot);

// A line in the server's log. `reason` may be NULL.
void broadcast_log_user(const char *event, const room_member *member, const char *reason);
