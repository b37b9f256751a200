// Reads a scene file (.glb, .gltf, .obj or a manifest) and everything that it names.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

// For a bare mesh file, what `scale` and `up` are to an entry of a manifest. Zeroed gives neither.
typedef struct {
    double scale;
    enum { UP_UNSET, UP_Y, UP_Z } up;
} import_options;

// Whether `path` is a mesh file, by its extension, rather than a manifest.
bool import_is_mesh(const char *path);

// Reads `path` from the disk, or from `embedded` when that is not NULL. On success the caller owns
// `description`; on failure it is left empty and `error` names the file, the place and the cause.
bool import_scene(const char *path, const embedded_file *embedded, scene_description *description,
                  failure *error);

// The same. `options` do nothing to a manifest.
bool import_scene_as(const char *path, const embedded_file *embedded, import_options options,
                     scene_description *description, failure *error);
