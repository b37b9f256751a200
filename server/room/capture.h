// Writes a room into a recording: the header, the opening of each chunk, states with everyone in
// full, and events.
#pragma once

#include "server/room/room_internal.h"

// Takes over the handle, and begins its file with the room as it is.
void capture_start(room *room, recording_handle *handle);

// The rest need one that has been started. Call this after each step.
void capture_tick(room *room);

// Ends the file with the room as it is.
void capture_stop(room *room, recording_status why);

// The listener that adds each event to the recording, if one is being written.
room_listener capture_event;
