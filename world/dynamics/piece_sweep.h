// One mesh passing another, as convex pieces.
//
// A stretch of the motion is taken only once a plane is known to stay between two pieces for all of
// it. So the meshes never cross, at any speed, and what is stopped is stopped by a real surface.
#pragma once

#include "world/dynamics/pieces.h"

// Nothing moves nearer than this to anything. It is between the resting gap and a cut.
#define LEAST_GAP 0.00035F

// A mover that would end no deeper than this in a surface is shifted off it, and so rolls or slides
// on. If deeper it has hit the surface, and halts there.
#define SHALLOW_DEPTH 0.002F

// The motions of both meshes, in scene space. The centre of each goes straight.
typedef struct {
    pose from[2], to[2];
    vec3 centres[2]; // In their own frames.
} pair_motion;

typedef struct {
    float until; // The share of the motion before a hit, or 1.
    vec3 shift;  // With no hit, what would get the first clear at the end; in scene space.
} sweep_result;

// A front, and the pose of the first in the second's frame at which it has its distances.
typedef struct {
    const piece_pair *pairs;
    uint32_t count; // 0 when none is known.
    pose at;
    float nearest;
} known_front;

// Returns whether the way is clear. Unless it `may_shift`, anything in the way is a hit.
bool piece_sweep(const mesh_pair *meshes, const pair_motion *moving, const known_front *known,
                 bool may_shift, sweep_result *result);
