// Wrong frames from the device of a hand that holds something. The hand goes where they say, as it
// must after a gap in tracking, but they are no motion of the arm: they strike, jolt and throw
// nothing.
#pragma once

#include "collision/hand/tracking/tracker.h"

// It is made of 32-bit numbers alone.
typedef struct {
    vec3 velocity;  // Of the wrist from one frame to the next, with no smoothing.
    uint32_t leaps; // Frames in a row in which that changed by more than an arm can manage.
} glitch;

// A bare hand whose joints are all at one point has no fingers to tell closed from open by.
bool glitch_is_blank(const hand_input *input);

// As tracker_read, for a hand that the last input had too.
void glitch_read(glitch *state, tracker *device, const hand_input *input, hand_side side, float dt);
