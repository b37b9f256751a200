// Where holding hands want their object, and moving it there with them.
#pragma once

#include "collision/hand/state.h"

// Moves a holding hand, and what it carries, toward `target`. Leaves there what it aimed the palm
// at.
void carry_step(const hand_context *context, hand_side side, hand_form *target, float dt);

// The pose that both tracked hands ask of the loose object that they share.
pose carry_between(const hand hands[HAND_SIDES]);

// From 1, where the two grips are close together and the object may be changing hands, to 0, where
// they are far enough apart to steer it.
float carry_closeness(const hand hands[HAND_SIDES]);
