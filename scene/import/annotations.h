// Puts the annotations of the files of `world` into a description, after what the manifest itself
// lists.
#pragma once

#include "scene/import/model.h"

// An entry of `world`.
typedef struct {
    const model *contents;
    // Set by annotations_place: the first `object_count` of the file's annotated objects became the
    // description's from `first_object` on. The rest are over the limit, and have to be scenery.
    size_t first_object, object_count;
} placed_file;

// Adds objects (but for their `mesh` and `collider`), spawns, sockets and zones, and completes
// `walk`. `files` has one item for each entry of `world`. Returns false when out of memory.
bool annotations_place(scene_description *description, placed_file *files, list *warnings);
