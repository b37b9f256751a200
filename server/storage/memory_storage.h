// Rooms and their event logs in memory, for a server with neither --data nor --redis.
//
// It keeps at most `max_rooms`. A new room takes its place at its first event or save, so that a
// join which is refused costs no room. A closed room may then be forgotten: first those in which
// nothing was moved, and of those the longest unused.
#pragma once

#include "server/storage/storage.h"

// Returns NULL and fills `error` when it cannot. Its open_room calls the listener before returning.
storage *memory_storage_open(storage_options options, failure *error);
