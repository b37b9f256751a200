// The way between the top of a ladder and the floor there.
//
// It is a few straight legs: up, across, and round or over any rails. A copy of the body tries each
// way first, and the body itself is swept as it follows, so a way that has since closed only stops
// it.
#pragma once

#include "collision/walk/ladder.h"

enum { LEDGE_LEGS = 5 };

// No body on its way over a ledge is further than this from the ladder.
#define FARTHEST_LEDGE 2.5F

// It is made of 32-bit numbers alone.
typedef struct {
    vec3 points[LEDGE_LEGS + 1]; // Of the feet, from the ladder to the floor.
    uint32_t leg;                // The one that the body is on.
} ledge_path;

typedef struct {
    vec3 facing;
    float below, above; // How far from the feet the floor may be.
    bool any_side;      // Otherwise it has to lie ahead.
} ledge_search;

// Finds a way from where the body hangs onto a floor.
bool ledge_find_floor(const body_space *space, const body *body, ledge_search search,
                      ledge_path *path);

// Finds a ladder that goes down from where the body stands, `way` ahead of it, and a way onto that.
bool ledge_find_ladder(const body_space *space, const body *body, vec3 way, ledge_path *path,
                       ladder *found);

// The same for a body that has just walked off the floor at `edge`. The ladder may be on any side.
bool ledge_catch_ladder(const body_space *space, const body *body, vec3 edge, vec3 way,
                        ledge_path *path, ladder *found);

typedef enum { LEDGE_ON_THE_WAY, LEDGE_STOPPED, LEDGE_ARRIVED } ledge_progress;

// Goes on by `distance` toward the floor, or for a negative one toward the ladder. The path is in
// `frame`.
ledge_progress ledge_follow(ledge_path *path, pose frame, body *body, const body_space *space,
                            float distance);
