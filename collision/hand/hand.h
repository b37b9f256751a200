// One step of a user's two hands: reads the devices, moves the proxies, and takes or lets go.
#pragma once

#include "collision/geometry/motion.h"
#include "collision/hand/state.h"

// One input, for both hands.
void hands_step(const hand_context *context, const hand_input inputs[HAND_SIDES], rig_change change,
                float dt);

// Time passes with no input.
void hand_lose(const hand_context *context, hand_side side, float seconds);

// The ground has moved under its user, and with it where the hand is tracked and has been.
void hand_ride(hand *hand, const motion *by);

// Moves the resolved hand, with no sweep.
void hand_shift(hand *hand, const motion *by);

// With `ghost`, the joints are the tracked ones. It leaves `holding` to the caller.
void hand_show(const hand *hand, hand_side side, bool ghost, hand_view *view);
void hand_show_exact(const hand *hand, bool ghost, exact_hand *view);
