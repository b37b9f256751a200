// Warnings about a scene that loads, but will not behave as its author expects.
#pragma once

#include "scene/scene.h"

// Adds them to the description of a baked scene. Returns false when out of memory.
bool warnings_add(scene *scene);
