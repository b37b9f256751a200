// Brings a held object back to a hand that it could not follow.
//
// An empty hand starts again from the head. An object has to get there first, by a way that it
// fits: back along where it has been, and on along where the head went. The hands then take their
// places on it, and slide out with it to where they are tracked. All of that is one step, in which
// nothing that it passes is struck.
#pragma once

#include "collision/hand/hand.h"

typedef enum {
    RETRIEVE_NO_WAY,    // None was found this time. Another try may find one.
    RETRIEVE_NO_NEARER, // It can get to the user, but from there no nearer to the hand than it is.
    RETRIEVE_DONE,      // Only then has anything moved.
} retrieve_result;

// One try, of bounded cost, for what `side` carries. It is moved only if that leaves it less than
// `to_beat` from `wish`, as retrieve_lag measures. Its passengers lie as they did with it at
// `laden`.
retrieve_result retrieve(const hand_context *context, hand_side side, pose laden, pose wish,
                         float to_beat);

// How far a held object at `at` is from `wish`: at the palm, or at its own middle if that is more.
float retrieve_lag(const hand_context *context, hand_side side, pose at, pose wish);
