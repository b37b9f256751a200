// Puts the resolved hand on the object that it holds: where the tracked fingers have that, or for a
// controller, turned to face it.
//
// The hand goes to the object, so the object does not jump. It is swept against everything else,
// and if something is in its way it tries again as the object is lifted.
#pragma once

#include "collision/hand/state.h"

// Called in each step of a hold, after the object has moved. `target` is the tracked hand.
void grip_snap_step(const hand_context *context, hand_side side, const hand_form *target);
