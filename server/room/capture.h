// Puts a room on a tape: the header, the opening of each chunk, and states with everyone in full.
// The herald adds the events.
#pragma once

#include "server/room/inside.h"

// Takes over the tape, and begins it with the room as it is.
void camera_start(room *place, tape *blank);

// The rest need one that has been started. Call this after each step.
void camera_tick(room *place);

// Ends the tape with the room as it is.
void camera_stop(room *place, tape_verdict why);
