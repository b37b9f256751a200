// A hand on something climbable. The resolved hand stays there; walk/climb.h moves the user.
#pragma once

#include "collision/hand/state.h"

// For a tracked hand that has moved, and has taken no object: takes hold if it has closed on a
// climbable, or hooked one and begun to pull.
void handhold_seek(const hand_context *context, hand_side side, const hand_form *target);

// For a hand whose device has just been read: lets go if it has opened.
void handhold_track(hand *hand);

// Keeps the hand where it took hold, with the fingers of `target`. It lets go instead, and returns
// false, if that place is out of reach or has gone.
bool handhold_keep(const hand_context *context, hand_side side, hand_form target);

static inline void handhold_release(hand *hand) {
    hand->handhold = (handhold){0};
}
