// Accessors: typed arrays within buffer views, which may be interleaved, quantized or sparse.
// Opening one checks all of its bounds, so that reading an element cannot fail.
#pragma once

#include <stdint.h>

#include "scene/import/gltf/buffers.h"

typedef struct {
    size_t count, width; // Elements, and numbers in each.
    int type;            // The glTF componentType.
    bool normalized;
    const unsigned char *bytes; // NULL when all but the sparse elements are zero.
    size_t stride;

    size_t sparse_count, sparse_index_size;
    const unsigned char *sparse_indexes, *sparse_values;
} accessor;

// The accessors of one file. Start with `data` set and the rest zeroed.
typedef struct {
    buffers *data;
    accessor *opened; // By index. The owner frees them.
    size_t sparse_total;
} accessors;

// How many elements the accessor that `reference` names claims to have. Reads no buffer.
size_t accessor_count(json_field reference);

// The accessor that `reference` names, which must have `width` numbers an element; NULL on failure.
const accessor *accessor_open(accessors *accessors, json_field reference, size_t width);

// Likewise, for one that must hold unsigned integers.
const accessor *accessor_open_indexes(accessors *accessors, json_field reference);

// One over numbers that were decoded some other way, which it borrows.
accessor accessor_of_floats(const float *numbers, size_t count, size_t width);

// `index` is below the count. The numbers may be infinite or NaN.
void accessor_read(const accessor *from, size_t index, double *numbers);
uint32_t accessor_read_index(const accessor *from, size_t index);
