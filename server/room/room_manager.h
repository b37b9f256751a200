// The rooms of one room thread: it routes mail to them, and has them found, loaded or created,
// ticked and saved.
#pragma once

#include "server/room/room_table.h"

// Saves the rooms as they are, and frees them. No channel may be left.
void lobby_close(lobby *rooms, double now);

// Acts on any mail from an I/O thread, the archive, the warden or the clerk.
void lobby_deliver(lobby *rooms, const mail *letter, double now);

void lobby_tick(lobby *rooms, double now);
