// Who holds what: taking, waiting in line, letting go and throwing.
#pragma once

#include "collision/hand/state.h"

// Follows a hand whose device has just been read, and lets go if it has opened.
void hold_track(const hand_context *context, hand_side side, const hand_input *input, float dt);

// For a tracked hand that has moved: takes what it has closed on, or is refused it, and brings the
// fingers round what it holds.
void hold_seek(const hand_context *context, hand_side side, const hand_form *target);

// For both hands, once they have moved: takes what they have between them.
void hold_seek_between(const hand_context *context);

// Takes the object that the hand waits for, if it has come free.
void hold_claim(const hand_context *context, hand_side side);

// Takes the object that the hand holds out of its socket, or a screw out of its hole.
void hold_take_off(const hand_context *context, hand_side side);

// Lets go of whatever the hand holds or waits for.
void hold_release(const hand_context *context, hand_side side, event_reason reason);
