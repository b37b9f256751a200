// A hold between two open hands, neither of which could keep the object alone.
//
// It begins when they are on opposite sides of a loose object, and press or start to lift. It lasts
// until they part.
#pragma once

#include "collision/hand/state.h"

// The object that two empty hands have just come to have between them, or 0. Starts both grasps
// when there is one.
object_slot two_palm_hold_pick(const hand_context *context);

// Follows the tracked hands over an object that they would have at `at`. Returns whether they are
// still on it.
bool two_palm_hold_lasts(hand hands[HAND_SIDES], pose at);
