// The manifest: the JSON file that places meshes and sets a scene's rules. docs/scene-format.md
// describes it.
#pragma once

#include "base/failure.h"
#include "base/list.h"
#include "scene/description.h"
#include "scene/import/file.h"

enum {
    MANIFEST_MAX_BYTES = 32 << 20,
    MANIFEST_MAX_WORLD = 100000,
};

// What a manifest says beyond what a description holds. Zeroed is empty.
typedef struct {
    list world_files, object_files; // As written, one for each placement and object.
    list warnings;                  // Without the manifest's name.
} manifest;

// Fills the empty `manifest` and, in the empty `description`, everything but the name, the meshes
// and the files; `walk` is as property_walk gives it. The caller frees both whether or not this
// succeeds. Opens no other file.
bool manifest_read(const char *path, byte_span contents, manifest *manifest,
                   scene_description *description, failure *error);

void manifest_free(manifest *manifest);
