// The files that a renderer needs beside a glTF.
#pragma once

#include "scene/import/gltf/buffers.h"
#include "scene/import/model.h"

// Lists its images, and its buffers by their use, once its geometry has been read from `data`.
// A flaw in the rest is no reason to refuse the geometry, so nothing here is checked.
void resources_list(field root, const buffers *data, model *result);
