// glTF 2.0, as JSON or GLB: the triangles of its default scene, with each node or instance as a
// part, and the annotations in its extras. Skins and default morph weights are applied.
//
// Behind this header, each layer reads through the one before it: glb, buffers (files, data URIs,
// meshopt), accessor, primitive (and draco, deform) and node_transform, tree (and extras), nodes.
#pragma once

#include "base/failure.h"
#include "scene/import/model.h"

// Fills the empty model `result`, which the caller frees whether or not this succeeds. Opens only
// the buffers that hold geometry, and only within the file's own folder.
bool gltf_read(const model_input *input, model *result, failure *error);
