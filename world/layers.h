// Switching a world's layers, so that nothing is left inside one or standing on thin air.
#pragma once

#include "world/world.h"

// Whether these layers, were they on, would cut the user or what they hold, or shut them in a
// solid.
bool layers_meet_user(world *world, user_id user, layer_set layers);

// An object in their way that nothing may move, or that has no place to go back to; or 0.
object_id layers_find_immovable(const world *world, layer_set layers);

// Makes exactly these layers off. Nobody is in the way of those that come on.
void layers_apply(world *world, layer_set off);
