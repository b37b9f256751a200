// The last quarter of a second of a tracked palm, and how it was moving at a moment in that.
#pragma once

#include "collision/geometry/vec.h"

enum { TRAIL_SAMPLES = 32 };

typedef struct {
    pose palm;
    float seconds; // Since the sample before.
} trail_sample;

// All zero is empty.
typedef struct {
    trail_sample samples[TRAIL_SAMPLES]; // A ring.
    int newest, count;
    float unsampled; // Seconds since the newest.
} trail;

typedef struct {
    vec3 velocity, spin;
    quat rotation;
} trail_motion;

// From one rotation to another, as the axis times the angle.
vec3 trail_turn(quat from, quat to);

void trail_add(trail *path, pose palm, float dt);

// The motion `ago` seconds back, with no frame counted that disagrees with those around it. Returns
// false if the trail is too short to tell.
bool trail_motion_at(const trail *path, float ago, trail_motion *motion);
