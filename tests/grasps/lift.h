// Plays a recorded lift through a world, and compares the virtual object with the real one.
#pragma once

#include "tests/grasps/capture.h"
#include "tests/support/jitter.h"

// How the recording is changed on its way to the product.
typedef struct {
    int rate;
    jitter noise;
    float further; // Metres by which each fingertip closes beyond the real one...
    bool always;   // ...from the start, or else only while the real hand is on the object.
} lift_style;

enum { LIFT_MOST_RELEASES = 8 };

typedef struct {
    bool taken; // By `up`.
    bool kept;  // From then to `down`, and by no hand that is long gone from the real one.
    float distance, angle; // From the real object: the medians of the first seconds aloft.
    float offset;          // The same, from the resolved wrist that carries it to the tracked one.
    float depth;           // Of the deepest that a holding hand went into the object.
    // For each time that a holding hand left the real object: the seconds until it let go, which
    // are negative if it already had.
    float releases[LIFT_MOST_RELEASES];
    int release_count;
} lift_outcome;

lift_outcome lift_play(const capture *capture, const captured_lift *lift, lift_style style);

// Sorts the values. With none, the result is 0.
float lift_median(float *values, size_t count);
