// What a room says besides its states: messages to one user or to all, and its events, which
// also go to the event log and to its recording.
#pragma once

#include "server/room/inside.h"

// Who gave a command: an instructor in the room, or with no `user` a program, through the API.
typedef struct {
    uint32_t user;
    const char *name, *subject; // Either may be NULL or empty.
} commander;

// Nothing is sent to a user who has no link. `except` may be NULL.
void herald_send(room *place, const member *user, const server_message *message);
void herald_broadcast(room *place, const member *except, const server_message *message);

// Announces the world's current events. `by` is NULL unless a command caused them.
void herald_events(room *place, const commander *by);

// `reason` may be NULL.
void herald_join(room *place, const member *user, const char *reason);

// For a user who is `leaving`, and off the roster.
void herald_leave(room *place, const member *user, const commander *by);

// An event that names the room's recording. `reason` may be NULL.
void herald_recording(room *place, const char *kind, const char *reason, const commander *by);

// The object in a slot, as `welcome` and `added` list it. It lasts until the world changes.
proto_item herald_item(const room *place, uint32_t slot);

// A line in the server's log. `reason` may be NULL.
void herald_log_user(const char *event, const member *user, const char *reason);
