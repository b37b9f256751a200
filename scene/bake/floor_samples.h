// Samples a scene for spots where a body can stand, in columns, and joins them into floors.
#pragma once

#include "base/list.h"
#include "scene/reach/indoors.h"

typedef struct {
    vec3 feet;
    shelter around;
    bool roof;      // Outdoors, a storey over other floor.
    bool inverted;  // On the back of a triangle, as on top of a ceiling.
    uint32_t floor; // The index of the spot that stands for all those joined to it.
} spot;

typedef struct {
    list spots;
    float spot_area; // How many square metres each stands for.
} survey;

// Up to this span, in metres, the columns are close enough to find every room.
#define SURVEY_FINE_SPAN 64.0F

// Returns false when out of memory. Either way, the caller frees `site->spots`.
bool survey_take(const baked_scene *baked, region extent, survey *site);

// The square of SURVEY_FINE_SPAN within `extent` that has the most wall in it.
region survey_busiest(const baked_scene *baked, region extent);
