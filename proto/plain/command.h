// The keys of a `command`, which the plain codec and the HTTP API read alike.
#pragma once

#include "proto/plain/reader.h"

// Reads those that `command->action` takes into a command whose other fields are zero.
void command_read(const map_reader *from, proto_command *command);
