// Hands on hinges and sliders: turning what they hold, and pushing what they only touch.
#pragma once

#include "collision/hand/hand.h"

// Moves the jointed object that `side` carries after its guiding hands. The palms go with it.
void handle_turn(const hand_context *context, hand_side side);

// Moves a joint out of the way of fingers that it keeps from `target`. Returns whether one moved.
bool handle_push(const hand_context *context, hand_side side, const hand_form *target);
