// Finds a way with no map: walks straight, and turns away from what stops it.
#pragma once

#include "clients/load/user/dice.h"
#include "clients/load/user/sight.h"

typedef struct {
    float speed;    // This user's pace, in metres a second.
    float heading;  // Where they are walking, in world space.
    float detour;   // Seconds until they head for their goal again.
    float side;     // Which way they go round things: 1 is left, -1 right.
    unsigned stops; // How often they were stopped since legs_set_off.

    // Progress is judged by the inputs that the server has applied, so lag is not taken for a wall.
    uint32_t since_seq;
    bool measuring;
    vec3 since_feet;
} legs;

// One step's circumstances.
typedef struct {
    const sight *seen;
    dice *chance;
    uint32_t seq; // Of the input being made.
    float dt;
} legs_moment;

void legs_set_off(legs *walker, float heading, uint32_t seq);

// These return the velocity to ask for.
vec3 legs_roam(legs *walker, const legs_moment *now);
vec3 legs_seek(legs *walker, const legs_moment *now, vec3 goal);
