// One walker, whose every sub-move is checked against the authored triangles.
#pragma once

#include "collision/walk/rig.h"
#include "tests/audit/audit_result.h"
#include "tests/audit/audit_scene.h"

// It points into itself, so it stays where checked_walker_start put it.
typedef struct {
    body_observer observer;
    const audit_scene *audited;
    audit_result *result;
    uint64_t number, move; // Which walker and input this is, for the notes.
    rig user;
    rig_cache cache;

    vec3 feet; // The body as last reported.
    float height;

    // During this input:
    double travel; // How far it has been swept on the level.
    int placings;  // How often it has been put down with no sweep,
    vec3 landing;  // and where first.
} checked_walker;

// Stands a walker at `feet`, where the caller knows there is room.
void checked_walker_start(checked_walker *walker, const audit_scene *audited, vec3 feet,
                          uint64_t number, audit_result *result);

// Applies an input as the server does, and checks all that comes of it.
rig_outcome checked_walker_step(checked_walker *walker, const user_input *input);

void checked_walker_fault(checked_walker *walker, fault_kind kind, const char *what, double figure);
