// Warnings about a scene that loads, but will not behave as its author expects.
#pragma once

#include "base/failure.h"
#include "scene/bake/guess_units.h"
#include "scene/description.h"

// Adds them to the description. Returns false when out of memory.
bool warnings_add(scene_description *description, const baked_scene *baked, unit_guess guess);

// Refuses a scene that spans this many metres, with the scale that would mend it. Returns false.
bool warnings_refuse_span(const scene_description *description, double span, unit_guess guess,
                          failure *error);
