// Where holding hands want their object, and moving it there with them.
#pragma once

#include "collision/hand/state.h"

// Moves a holding hand, and what it carries, toward `target`. Leaves there what it aimed the palm
// at.
void carry_step(const hand_context *context, hand_side side, hand_form *target, float dt);

// Brings a hand that follows its object to where that has been taken by other means, such as the
// door that a lever is on. Returns false if something is in the way.
bool carry_keep_up(const hand_context *context, hand_side side);

// Whether the hand is turning or pulling a screw out of its hole.
bool carry_draws_out(const hand_context *context, hand_side side);

// The pose that both tracked hands ask of the loose object that they share.
pose carry_between(const hand hands[HAND_SIDES]);

// From 1, where the two grips are close together and the object may be changing hands, to 0, where
// they are far enough apart to steer it.
float carry_closeness(const hand hands[HAND_SIDES]);

// Whether a jointed object is a screw or a knob that could turn in fingers that stay where they
// are.
bool carry_can_slip(const collision_world *collision, object_slot slot);
