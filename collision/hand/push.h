// What a hand does to the objects that are in its way. It moves hinges and sliders in its own step.
// A push on a loose object is only reported, and the world's dynamics move the object.
#pragma once

#include "collision/hand/state.h"
#include "collision/object/joint.h"

// The push of the proxy's last step toward `target`: of what it carries on any loose object, or of
// its fingers on one that may be pushed or that may be lying on them.
push push_of_step(const hand_context *context, hand_side side, const hand_form *target);

// Moves a joint by as much of `change` as it can, notes the outcome on the hand, and returns by how
// much.
float push_move_joint(const hand_context *context, hand_side side, object_slot slot, float change,
                      joint_obstacles obstacles);

// Moves a joint out of the way of fingers that it keeps from `target`. Returns whether one moved.
bool push_joint(const hand_context *context, hand_side side, const hand_form *target);
