// One walker, whose every sub-move is checked against the authored triangles.
#pragma once

#include "collision/walk/rig.h"
#include "tests/audit/audit_result.h"
#include "tests/audit/audit_scene.h"

// It points into itself, so it stays where judge_start put it.
typedef struct {
    body_observer observer;
    const site *place;
    tally *found;
    uint64_t number, move; // Which walker and input this is, for the notes.
    rig user;
    rig_cache cache;

    vec3 feet; // The body as last reported.
    float height;

    // During this input:
    double travel; // How far it has been swept on the level.
    int placings;  // How often it has been put down with no sweep,
    vec3 landing;  // and where first.
} judge;

// Stands a walker at `feet`, where the caller knows there is room.
void judge_start(judge *walker, const site *place, vec3 feet, uint64_t number, tally *found);

// Applies an input as the server does, and checks all that comes of it.
rig_outcome judge_step(judge *walker, const user_input *input);

void judge_fault(judge *walker, fault_kind kind, const char *what, double figure);
