// Samples a scene for points where a body can stand, in columns, and joins them into floors.
#pragma once

#include "base/list.h"
#include "scene/reach/indoors.h"

typedef struct {
    vec3 feet;
    indoors_kind around;
    bool raised;    // A storey over other floor.
    bool roof;      // That, and outdoors.
    float footing;  // 1, or less if the surface is a poor one to stand on.
    bool inverted;  // On the back of a triangle, as on top of a ceiling.
    uint32_t floor; // The index of the sample that stands for all those joined to it.
} floor_sample;

// Puts a sample outdoors.
static inline void floor_samples_open(floor_sample *sample) {
    sample->around = OUTDOORS;
    sample->roof = sample->raised;
}

typedef struct {
    list samples;
    float sample_area; // How many square metres each stands for.
} floor_samples;

// Up to this span, in metres, the columns are close enough to find every room.
#define FLOOR_SAMPLES_FINE_SPAN 64.0F

// Returns false when out of memory. Either way, the caller frees `taken->samples`.
bool floor_samples_take(const baked_scene *baked, region extent, floor_samples *taken);

// The square of FLOOR_SAMPLES_FINE_SPAN within `extent` that has the most wall in it.
region floor_samples_busiest(const baked_scene *baked, region extent);
