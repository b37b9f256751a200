// What a random walker does next.
#pragma once

#include "collision/input.h"
#include "tests/support/random.h"

// Some tens of inputs with one intent.
typedef struct {
    int inputs;
    float dt;         // 0: another at each input.
    vec3 stick;       // Metres a second.
    float swerve;     // Radians a second, of the stick.
    vec3 stroll;      // Of the head, in tracking space.
    float eye_height; // What the head makes for.
    float jitter;
    bool teleports;
} leg;

leg leg_random(random_source *random);

// Moves `head`, in tracking space, and fills in the input but for its hands and a teleport's aim.
void leg_next_input(leg *now, random_source *random, vec3 *head, user_input *input);
