// A tracked hand with its noise taken out, for what it holds.
//
// Bones do not change their length, so what seems to tells how noisy the tracker is, and the filter
// is only as strong as that needs. It follows real motion at once, and stands quite still once the
// hand has stayed in one place for a moment.
#pragma once

#include "collision/hand/tracking/hand_form.h"

enum { SMOOTHING_BONES = 8 };

typedef struct {
    float bones[SMOOTHING_BONES]; // Their mean lengths...
    float variance;               // ...and that of one coordinate of a joint...
    float seconds;                // ...over this long.

    // In tracking space, with the middle of the palm as the position.
    pose palm_mean, palm_rest;
    float palm_still; // Seconds for which the mean has been near the other.
    vec3 middle;      // From the wrist to there.

    // In the smoothed palm's frame.
    vec3 shape[HAND_JOINTS];
    vec3 finger_means[HAND_FINGERS], finger_rests[HAND_FINGERS];
    float fingers_still;

    pose correction; // The smoothed palm in the tracked palm's frame.
} smoothing;

// Learns the noise from one more frame.
void smoothing_listen(smoothing *smoothing, const hand_form *tracked, float dt);

// The standard deviation of a coordinate.
float smoothing_noise(const smoothing *smoothing);

// Starts from the hand as it is.
void smoothing_start(smoothing *smoothing, const hand_form *tracked);

// Returns how far the fingers moved, in the palm's frame: 0 while they are still.
float smoothing_step(smoothing *smoothing, const hand_form *tracked, float dt);

bool smoothing_palm_is_still(const smoothing *smoothing);
bool smoothing_fingers_are_still(const smoothing *smoothing);
