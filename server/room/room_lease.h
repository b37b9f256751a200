// What a lease means to a room and to those in it. Outside a cluster, it means nothing.
#pragma once

#include "server/room/inside.h"

#define TENURE_PAUSED "the room is paused until its server reaches Redis again"

// Whether the room may step, change and speak. It pauses the room when the lease has run out, and
// lets it go on from there when the lease is back.
bool tenure_holds(room *place, double now);

// For a paused room: drops an input, and refuses a `message` or a command. Returns false for any
// other mail, which changes nothing that others see, and is to be delivered as ever.
bool tenure_turn_away(const member *user, const mail *letter);

// In place of a tick.
void tenure_count_paused(const room *place);

// Closes any links with `moved`.
void tenure_end(room *place);
