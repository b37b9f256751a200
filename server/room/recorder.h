// Whether a room is being recorded: it turns that on and off, tells everyone, and has the camera
// run while someone is there.
#pragma once

#include "server/room/broadcast.h"

// Carries out an ACTION_RECORD. One that has a `name` stops only that recording, or a later file
// of it.
bool recorder_execute(room *place, const proto_command *command, const commander *by,
                      plain_fault *fault);

// Call before a user is added, so that their welcome has the right id.
void recorder_admit(room *place);

// Call after each step. Returns whether the room needs another, even if it is empty.
bool recorder_tick(room *place);

// Ends the file, if there is one. Recording stays on.
void recorder_close(room *place, tape_verdict why);
