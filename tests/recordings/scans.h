// The outside objects, as things in a scene builder.
#pragma once

#include "tests/support/scene_builder.h"

// Adds the object in this file of objects/, upright, with the middle of its base at `base`.
void scans_add(scene_builder *builder, const char *name, vec3 base);
