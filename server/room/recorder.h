// Whether a room is being recorded: it turns that on and off, tells everyone, and has it
// captured while someone is there.
#pragma once

#include "server/room/room_internal.h"

// Carries out an ACTION_RECORD. One that has a `name` stops only that recording, or a later file
// of it.
bool recorder_execute(room *room, const proto_command *command, const command_source *source,
                      plain_fault *fault);

// Call before a user is added, so that their welcome has the right id.
void recorder_admit(room *room);

// Call after each step. Returns whether the room needs another, even if it is empty.
bool recorder_tick(room *room);

// Ends the file, if there is one. Recording stays on.
void recorder_close(room *room, recording_status why);
