// Picks points all over the static surfaces, the same ones every time.
#pragma once

#include "collision/geometry/baked.h"

enum { SAMPLE_COUNT = 1024 };

// How much a triangle counts. By area, a ground plane or a sky box drowns out all else; by number,
// one finely modelled chair does.
typedef enum { BY_AREA, BY_SIZE, BY_NUMBER, WEIGHTINGS } weighting;

typedef struct {
    vec3 point, normal;
} sample;

// All counts are 0 if no triangle qualifies.
typedef struct {
    sample samples[WEIGHTINGS][SAMPLE_COUNT];
    size_t counts[WEIGHTINGS];
} sampling;

// Takes only triangles that are parallel to the unit vector `along`, or all if that is zero.
void sample_surfaces(const baked_scene *baked, vec3 along, sampling *taken);
