// Carries out commands in a room, whether they come from an instructor in it or through the API.
#pragma once

#include "server/http/api/api_request.h"
#include "server/room/broadcast.h"

// The command takes effect and its events are sent before this returns; or it changes nothing, and
// the fault says why. A spawn sets `spawned` to its object's id.
bool orders_execute(room *place, const proto_command *command, const commander *by,
                    uint32_t *spawned, plain_fault *fault);

// The same for a user's `command`, if they may give one. It sends them the `result`.
void orders_answer(member *user, const command_mail *request);

// The same for an errand's commands. It gets a report on what they were about.
void orders_run_errand(room *place, errand *job);

// Removes every user, and stops any recording.
void orders_clear_out(room *place, const commander *by);
