// Holds a scene to the size that single-precision collision can serve.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

// Checks the static geometry and each object's mesh against SCENE_MAX_EXTENT and
// SCENE_MAX_COORDINATE, and that no object, spawn or socket is far from the rest. `path` is for
// the message.
bool extent_check(const char *path, const scene_description *description, failure *error);
