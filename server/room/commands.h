// Carries out commands in a room, whether they come from an instructor in it or through the API.
#pragma once

#include "server/http/api/api_request.h"
#include "server/room/broadcast.h"

// The command takes effect and its events are sent before this returns; or it changes nothing, and
// the fault says why. A spawn sets `spawned` to its object's id.
bool room_commands_execute(room *room, const proto_command *command, const command_source *by,
                           uint32_t *spawned, plain_fault *fault);

// The same for a user's `command`, if they may give one. It sends them the `result`.
void room_commands_answer(room_member *member, const command_mail *request);

// The same for an API request's commands. It gets a report on what they were about.
void room_commands_run_errand(room *room, api_request *request);

// Removes every user, and stops any recording.
void room_commands_clear_out(room *room, const command_source *by);
