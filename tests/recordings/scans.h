// The outside objects, as things in a sketch.
#pragma once

#include "tests/support/scene_builder.h"

// Adds the object in this file of objects/, upright, with the middle of its base at `base`.
void scans_add(sketch *plan, const char *name, vec3 base);
