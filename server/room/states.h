// When a room sends states, and the snapshot that it makes for them.
#pragma once

#include "server/room/room_internal.h"

// Call after each step. `receivers` is how many users are connected.
void states_send_if_due(room *room, size_t receivers, double now);
