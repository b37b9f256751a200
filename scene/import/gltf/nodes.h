// The node tree of a glTF's default scene, flattened to triangles in the file's own space.
#pragma once

#include "scene/import/gltf/buffers.h"
#include "scene/import/model.h"

// Adds a part to `result`, or to the shape of the object that it belongs to, for each node or
// instance with triangles. All of them are counted, and refused if over `max_triangles`, before any
// is read.
bool nodes_read(json_field root, buffers *buffers, const model_input *input, model *result);
