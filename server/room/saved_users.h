// The `users` of a room's record.
#pragma once

#include "proto/plain/reader.h"
#include "proto/plain/writer.h"
#include "server/room/saved_room.h"

void saved_users_write(map_writer *map, const room_state *state, save_time time, bool moves);

// For parts that have their world. If the scene was `edited`, all are absent, and start at a spawn.
// Returns false at a fault, or when out of memory.
bool saved_users_read(const map_reader *from, save_time time, bool edited, room_state *state);
