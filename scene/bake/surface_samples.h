// Points all over the static surfaces, the same ones every time, and the free space around them.
// Nothing here assumes a size, since the units may be wrong.
#pragma once

#include "scene/reach/faces.h"

enum { SURFACE_SAMPLE_COUNT = 1536 };

// How much a triangle counts. By area, walls and floors stand out; by size, which is the root of
// that, furniture does.
typedef enum { BY_AREA, BY_SIZE, WEIGHTINGS } weighting;

typedef struct {
    vec3 point;
    face face;
} surface_sample;

typedef struct {
    const baked_scene *baked;
    region inner; // What is outside it is sky.
    surface_sample samples[WEIGHTINGS][SURFACE_SAMPLE_COUNT];
    size_t counts[WEIGHTINGS]; // 0 if no triangle qualifies.
} surface_samples;

// Fills in the samples and counts, from the triangles that are parallel to the unit vector `along`,
// or from all if that is zero.
void surface_samples_take(surface_samples *taken, vec3 along);

// The point just in front of a sample.
vec3 surface_samples_front(const surface_sample *sample);

// The free distances along a direction and against it. They are infinite where there is only sky.
typedef struct {
    float ahead, behind;
} clearance;

clearance surface_samples_clearance(const surface_samples *taken, vec3 from, vec3 direction);
