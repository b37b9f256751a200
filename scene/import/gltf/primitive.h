// The primitives of a glTF mesh: lists, strips and fans of triangles, plain or in Draco. Points and
// lines have none.
#pragma once

#include "scene/import/gltf/deform.h"
#include "scene/import/model.h"

// Start with `arrays.data` and `deformer.arrays` set and the rest zeroed.
typedef struct {
    accessors arrays;
    deformer deformer; // The caller chooses its node.
    // Where each of an accessor's vertices went, so that primitives that share a large accessor
    // each cost only what they use. All zero between primitives.
    uint32_t *slots;
    size_t slot_count;
} primitive_reader;

// How many triangles a primitive claims to have. Reads no buffer.
size_t primitive_count_triangles(json_field primitive);

// Adds a primitive's triangles to `result`, unless that gives it more than `max_triangles`.
bool primitive_read(primitive_reader *reader, json_field primitive, size_t max_triangles,
                    model *result);

void primitive_reader_close(primitive_reader *reader);
