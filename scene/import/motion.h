// A node's animation as its file gives it, and the keyframes that follow it closely enough.
#pragma once

#include "scene/import/affine.h"

// Going evenly from keyframe to keyframe stays this near to the animation, except in the last
// millisecond before a jump.
#define MOTION_METRES 0.001
#define MOTION_DEGREES 0.1

#define MOTION_MAX_SECONDS 3600.0
enum { MOTION_MAX_KEYFRAMES = 500000 }; // For a whole scene.

typedef enum { CURVE_LINEAR, CURVE_STEP, CURVE_CUBIC } curve_kind;

// Times never fall. A cubic curve has three values for each: the slope in, the value and the slope
// out. Before its first time and after its last, it keeps its value.
typedef struct {
    curve_kind kind;
    size_t count;
    double *times, (*values)[4];
} motion_curve;

typedef struct {
    double duration;
    // The node at rest, in its parent's space. The first two stand in for a curve with no times.
    double position[3], rotation[4];
    affine scale;
    motion_curve moves, turns; // With no times in either, they were too long to be read.
} motion;

typedef enum {
    MOTION_EXACT,
    MOTION_STRETCHED, // An uneven scale above the node would bend it as it turns. It stays rigid.
    MOTION_TOO_LONG,
    MOTION_TOO_FAR,
    MOTION_OUT_OF_MEMORY,
} motion_result;

// Fills the empty `keyframes` for an object whose frame `shape` takes the node's own space to. They
// are taken from `budget`. One that is too long or goes too far gets two that keep it at rest.
motion_result motion_sample(const motion *motion, const affine *shape, size_t *budget,
                            list *keyframes);

// Frees `motion` itself too. It may be NULL.
void motion_free(motion *motion);
