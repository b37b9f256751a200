// Warnings about a scene that loads, but will not behave as its author expects.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/description.h"

// Adds them to the description. `min` and `max` bound the static geometry as authored. Returns
// false when out of memory.
bool warnings_add(scene_description *description, const baked_scene *baked, const double min[3],
                  const double max[3]);
