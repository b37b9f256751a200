// A world's joints that move by themselves or by a command, and what follows from that for its
// users and its loose objects. collision/machine/ moves them.
#pragma once

#include "world/users.h"

// Moves every one that is running on to the world's tick.
void machines_step(world *world);

// Whether a joint is at this value, or could move toward it at all.
bool machines_can_send(world *world, object_slot slot, double value);

// Moves it there: at once, or if it is powered by setting it going.
void machines_send(world *world, object_slot slot, double value);

// Whether any is on its way to where it will stop.
bool machines_are_busy(const world *world);

// Whether this input is to wait for the tick that it was predicted for. It does only near
// something that moves with the ticks, since elsewhere its result is the same in any.
bool machines_delay(const world *world, const world_user *user, const user_input *input);
