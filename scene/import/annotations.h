// Puts the annotations of the files of `world` into a description, after what the manifest itself
// lists.
#pragma once

#include "scene/import/model.h"

typedef enum { PLACED_OBJECT, PLACED_SOCKET, PLACED_ZONE } placed_kind;

// What became of an annotation: this one of the description's objects, sockets or zones.
typedef struct {
    const annotation *from;
    placed_kind kind;
    size_t index;
} placed_mark;

// An entry of `world`.
typedef struct {
    const model *contents;
    // Set by annotations_place. The file's first `tree_count` trees of objects are in the
    // description. The rest are over the limit, and have to be scenery.
    size_t tree_count;
    list marks; // Of placed_mark, with the objects first. The caller frees it.
} placed_file;

static inline const annotated_object *annotations_object_of(const placed_mark *mark) {
    return mark->kind == PLACED_OBJECT ? (const annotated_object *)mark->from : NULL;
}

// Adds objects (but for their `mesh` and `collider`), spawns, sockets and zones, and completes
// `walk`. `files` has one item for each entry of `world`. Names are still as in the files, and
// nothing has a parent. Returns false when out of memory.
bool annotations_place(scene_description *description, placed_file *files, list *warnings);

// What became of this one of the file's annotated objects; NULL if it is scenery.
const source_object *annotations_find(const scene_description *description, const placed_file *file,
                                      size_t annotated);
