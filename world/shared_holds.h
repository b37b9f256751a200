// Objects that several users carry together.
//
// No one user's step can move such an object, since their inputs come at different times and it
// would jerk from one to the other. So the world moves it, once a tick and on a spring, toward the
// pose that best fits all of their hands, and sweeps the hands along with it.
#pragma once

#include "world/users.h"

void shared_holds_step(world *world, float seconds);

// Adds the users other than its holder to the view of an object.
void shared_holds_show(const world *world, object_slot slot, object_view *view);
