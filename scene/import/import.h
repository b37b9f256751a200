// Reads a scene file (.glb, .gltf, .obj or a manifest) and everything that it names.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

// Reads `path` from the disk, or from `embedded` when that is not NULL. On success the caller owns
// `description`; on failure it is left empty and `error` names the file, the place and the cause.
bool import_scene(const char *path, const embedded_file *embedded, scene_description *description,
                  failure *error);
