// Plays a script through a world, and measures what the product made of it.
#pragma once

#include "tests/grasps/script.h"
#include "tests/support/jitter.h"

typedef struct {
    bool touched, grabbed; // At any time.
    bool held;             // At the end of the lift, with all of the object 5 cm above the table.
    bool dropped;          // After that, and before the hand began to open.
    int digits;            // At the end of the lift: how many of the palm and fingers touch it.
    float released;        // When; infinite if the hand opened and the object stayed.
    float jump;            // How far the object moved in the step in which it was taken.
    float depth;           // Of the deepest that any link went into the object or the table.
    float stretch;         // The most that a bone was off every length it had been tracked with.
} outcome;

outcome trial_play(const test_object *object, const script *script, jitter noise, float dt);
