// What becomes of a hand that is kept from where it is tracked.
//
// An empty hand starts again from the head. One that carries something keeps its hold, and the
// object is brought back to it, by a path that it fits: back along where it has been, and on along
// where the head went. The hands then slide out with it to where they are tracked. All of that is
// one step, in which nothing that it passes is pushed.
//
// A hold ends, as `stuck`, only where it cannot go on: a joint or a thing too heavy to lift is
// left behind, two hands are pulled apart, or the user has left an object that has no way to come
// after them.
#pragma once

#include "collision/hand/state.h"

// Whether the hand is to be swept toward its target in this step, from where it is.
bool recovery_lets_follow(const hand_context *context, hand_side side, rig_change change);

// It has followed, with its palm aimed at `aim`.
void recovery_note_aim(const hand_context *context, hand_side side, pose aim);

// Brings back a hand that is still too far behind, or ends its hold. What it holds was at `before`
// when the step began.
void recovery_resolve(const hand_context *context, hand_side side, const hand_form *target,
                      pose before, rig_change change, float dt);

// Ends the hand's step: remembers where the head and what the hand carries have come to.
void recovery_note_path(const hand_context *context, hand_side side);
