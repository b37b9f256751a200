// What the user has just let go of, as it is drawn until the server's news of it has caught up.
//
// It flies as it was thrown and stays where it first meets something. Bouncing and tumbling are the
// server's, and nothing here bears on a step.
#pragma once

#include "collision/hand/state.h"

enum { BALLISTICS_MOST = 4 };

typedef struct {
    object_slot object; // 0 when the place is free.
    hand_side side;     // That let it go.
    pose pose;
    object_slot ground; // The machine that it flies within, or 0...
    pose ground_pose;   // ...which was here then.
    vec3 velocity, spin;
    float seconds;
    float landed; // After so many of them, or 0.
} ballistic_object;

// All zero is empty.
typedef struct {
    ballistic_object items[BALLISTICS_MOST];
    grid_cache cache;
} ballistics;

// Starts the flights that a step's events call for, and moves all of them on by that step.
void ballistics_step(ballistics *ballistics, const collision_world *collision,
                     const hand hands[HAND_SIDES], const event_list *events, float dt);

// Where it is, with its machine where that is in `collision`.
pose ballistics_pose(const ballistic_object *flying, const collision_world *collision);

void ballistics_end(ballistics *ballistics, object_slot slot);
