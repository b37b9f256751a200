// Puts a room on a recording handle: the header, the opening of each chunk, and states with
// everyone in full. The broadcast adds the events.
#pragma once

#include "server/room/room_internal.h"

// Takes over the recording handle, and begins it with the room as it is.
void capture_start(room *room, recording_handle *handle);

// The rest need one that has been started. Call this after each step.
void capture_tick(room *room);

// Ends the recording handle with the room as it is.
void capture_stop(room *room, recording_status why);
