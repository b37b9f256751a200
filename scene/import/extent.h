// Holds a scene to the size that single-precision collision can serve.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

// The longest side of a mesh's bounds. It is infinite if a vertex is over SCENE_MAX_COORDINATE.
double extent_span(const source_mesh *mesh);

// Checks all meshes against SCENE_MAX_COORDINATE and the objects' against SCENE_MAX_EXTENT, and
// that no object, spawn or socket is far from the rest. `path` is for the message. The span of the
// static geometry is left to baking, which can tell what its units are.
bool extent_check(const char *path, const scene_description *description, failure *error);
