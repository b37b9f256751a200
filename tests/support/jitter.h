// Tracking noise: Gaussian, and independent on each coordinate of each joint.
#pragma once

#include "collision/input.h"
#include "tests/support/random.h"

#define JITTER_DEVIATION 0.002F // Of a coordinate, so 3.5 mm from the true place on average.
#define JITTER_WANDER 0.1F      // Seconds.

typedef struct {
    random_source random;
    float deviation;
    // 0 draws each frame afresh, which is the harder on speeds and on anything unfiltered.
    // Otherwise errors last about this long, which no filter removes.
    float memory;
    bool begun;
    vec3 errors[HAND_JOINTS];
} jitter;

// Adds the errors of the next frame to the first `count` joints.
void jitter_add(jitter *noise, vec3 *joints, int count, float dt);
