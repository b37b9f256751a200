// Rooms and their event logs in two SQLite files, each with a worker, so no tick waits for a disk.
//
// Only a room's newest save waits to be written. While writes fail, the saved rooms stay in memory,
// are read from there, and are tried again each second.
#pragma once

#include "server/storage/sqlite/room_store.h"
#include "server/storage/storage.h"

bool sqlite_storage_exists(const char *folder);

// Creates the folder and its files if need be, and keeps other servers out until it is closed. If
// it returns NULL, `unreadable` says whether a file's contents are the cause.
storage *sqlite_storage_open(storage_options options, const char *folder, bool *unreadable,
                             failure *error);
