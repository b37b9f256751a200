// The last quarter of a second of a tracked palm, and how it was moving at a moment in that.
#pragma once

#include "collision/geometry/vec.h"

enum { HISTORY_SAMPLES = 32 };

typedef struct {
    pose palm;
    float seconds; // Since the sample before.
} pose_sample;

// All zero is empty.
typedef struct {
    pose_sample samples[HISTORY_SAMPLES]; // A ring.
    int newest, count;
    float unsampled; // Seconds since the newest.
} pose_history;

typedef struct {
    vec3 velocity, spin;
    quat rotation;
} pose_motion;

// From one rotation to another, as the axis times the angle.
vec3 rotation_vector(quat from, quat to);

void pose_history_add(pose_history *history, pose palm, float dt);

// The motion `ago` seconds back, with no frame counted that disagrees with those around it. Returns
// false if the history is too short to tell.
bool pose_history_motion(const pose_history *history, float ago, pose_motion *motion);
