// A room's layers, as commands and messages name them.
#pragma once

#include "proto/fault.h"
#include "server/room/saved_room.h"

// Its names are the scene's.
proto_layers layers_describe(const room_contents *contents);

// Carries out a `layer` command. The caller emits the world's events.
bool layers_execute(room_contents *contents, const proto_command *command, plain_fault *fault);
