// What it takes, besides its pose, to carry on with a loose object in another simulation.
#pragma once

#include "collision/geometry/vec.h"

typedef struct {
    bool disturbed; // It is no longer as its author put it.
    bool moving;    // It is awake, held or carried.
    int overlap;    // What it is wedged in: see collision/geometry/collision_world.h.
    vec3 velocity, spin;
} saved_motion;
