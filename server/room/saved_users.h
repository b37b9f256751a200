// The `users` of a room's record.
#pragma once

#include "proto/reader.h"
#include "proto/writer.h"
#include "server/room/saved_room.h"

void record_users_write(map_writer *map, const room_parts *parts, record_time time, bool moves);

// For parts that have their world. If the scene was `edited`, all are absent, and start at a spawn.
// Returns false at a fault, or when out of memory.
bool record_users_read(const map_reader *from, record_time time, bool edited, room_parts *parts);
