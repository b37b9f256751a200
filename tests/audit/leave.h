// Whether a walker could get away from where it stands, by any inputs that a user could send.
#pragma once

#include "collision/walk/rig.h"

// To have left is to be this far off.
#define LEAVE_DISTANCE 1.0F

// These try their inputs on copies of `user`.

// With the stick, crouching if need be.
bool leave_on_foot(const rig *rig, const collision_world *collision);

// By pushing the stick each way for five seconds, until the server puts the walker somewhere that
// it can leave on foot.
bool leave_by_lift(const rig *user, const collision_world *collision);
