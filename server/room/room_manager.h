// The rooms of one room thread: it routes mail to them, and has them found, loaded or created,
// ticked and saved.
#pragma once

#include "server/room/room_table.h"

// Saves the rooms as they are, and frees them. No channel may be left.
void room_manager_close(room_manager *manager, double now);

// Acts on any mail from an I/O thread, the SQLite store, the Redis thread or the API worker.
void room_manager_deliver(room_manager *manager, const mail *mail, double now);

void room_manager_tick(room_manager *manager, double now);
