// A room's queue of commands. Every command goes through it, whether it comes from an instructor in
// the room, from the API or from a listener, so each runs whole before the next begins.
#pragma once

#include "server/room/room_internal.h"

typedef struct {
    plain_fault fault; // If it has a code, nothing has changed.
    object_id spawned; // The id of a new object.
    // After a joint's `move`: where it is, unless it is a screw that has come out; and where a
    // powered one is going.
    bool has_value, has_target;
    double value, target;
} command_outcome;

// It only queues, so a listener may call it. `outcome` is filled in when the command has run and
// its events have been emitted. It may be NULL.
void commands_add(room *room, const proto_command *command, const command_source *source,
                  command_outcome *outcome);

// Runs all that are queued, and any that their events add.
void commands_run(room *room);

// Runs a user's `command`, if they may give one, and sends them the `result`.
void commands_answer(room_member *member, const command_mail *mail);

// Stops any recording, and removes every user.
void commands_clear_room(room *room, const command_source *source);
