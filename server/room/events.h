// Turns what happens in a room into events, and gives each to the room's listeners.
#pragma once

#include "server/room/room_internal.h"

// The world's current events. `source` is NULL unless a command caused them.
void events_emit_world(room *room, const command_source *source);

// `reason` may be NULL.
void events_emit_join(room *room, const room_member *member, const char *reason);
void events_emit_recording(room *room, const char *kind, const char *reason,
                           const command_source *source);

void events_emit_scene(room *room, const command_source *source);

// `orphaned`, or `restored` for one that is an orphan no longer. These go only to the event log.
void events_store_orphan(room *room, const orphan *orphan, const command_source *source);

// For a user who is `leaving`, and off the roster.
void events_emit_leave(room *room, const room_member *member, const command_source *source);

// The listener that adds each event to the room's event log.
room_listener events_store;
