// Feels for what a body could climb. A *ladder* here is any steep climbable: rungs, a wall, a pole.
//
// A mesh says nothing of where its rungs are or which side is its front, so all is found by
// sweeping upright probes at it, which are long enough to meet some rung.
#pragma once

#include "collision/walk/body.h"

// A climber's body keeps this far off the ladder.
#define LADDER_GAP 0.04F

// An upright probe, from `low` to `high` over `base`, that goes along the level unit `way`.
typedef struct {
    vec3 base;
    float low, high;
    vec3 way;
    float range;
} ladder_probe;

typedef struct {
    vec3 facing; // Level and unit, toward it.
    vec3 point;  // On it.
    object_slot object;
} ladder;

static inline vec3 ladder_right(vec3 facing) {
    return (vec3){-facing.z, 0, facing.x};
}

// Finds whatever is climbable in the way of a probe as wide as the hands are apart.
bool ladder_feel(const body_space *space, ladder_probe probe, ladder *found);

// Finds only the face of a ladder, and the way that it faces. Its side and a pole are too narrow.
bool ladder_find_face(const body_space *space, ladder_probe probe, ladder *found);

// The same, for a face that may also be a little to either side.
bool ladder_find_face_near(const body_space *space, ladder_probe probe, ladder *found);

// The level way from the probe, which faces a ladder, toward that ladder's middle. A wide one has
// its middle anywhere that is not near a side.
vec3 ladder_to_middle(const body_space *space, ladder_probe probe, const ladder *found);

// Finds only a pole or a rope.
bool ladder_find_pole(const body_space *space, ladder_probe probe, ladder *found);

// Whether anything climbable is within `gap` of the body.
bool ladder_is_near(const body_space *space, const body *body, float gap);

// Whether there is ground at this point that is wider than a rung or a rail.
bool ladder_is_broad(const body_space *space, vec3 point);

// As body_feel_ground, but a rung is no floor.
bool ladder_feel_floor(const body *body, const body_space *space, float below, float *height);
