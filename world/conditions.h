// Whether the conditions that a scene states hold, and so which objects are fastened.
#pragma once

#include "world/users.h"

// Names in it refer first to the objects that `subject` was spawned with.
bool conditions_hold(const world *world, object_slot subject, const source_condition *condition);

// Marks the objects whose `requires` do not hold.
void conditions_update(world *world);
