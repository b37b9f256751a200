// What a lease means to a room and to those in it. Outside a cluster, it means nothing.
#pragma once

#include "server/room/room_internal.h"

#define ROOM_LEASE_PAUSED "the room is paused until its server reaches Redis again"

// Whether the room may step, change and speak. It pauses the room when the lease has run out, and
// lets it go on from there when the lease is back.
bool room_lease_holds(room *room, double now);

// For a paused room: drops an input, and refuses a `message` or a command. Returns false for any
// other mail, which changes nothing that others see, and is to be delivered as ever.
bool room_lease_turn_away(const room_member *member, const mail *mail);

// In place of a tick.
void room_lease_count_paused(const room *room);

// Closes any connections with `moved`.
void room_lease_end(room *room);
