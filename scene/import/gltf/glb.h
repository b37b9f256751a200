// The GLB container: a header, a chunk of JSON, and perhaps a chunk of binary data.
#pragma once

#include <stdint.h>

#include "base/byte_span.h"
#include "base/failure.h"

// Finds the JSON and the binary chunk, which borrow from `contents`. What does not start like a GLB
// is all JSON, whatever its extension. `binary->bytes` is NULL when there is no such chunk.
bool glb_split(const char *path, byte_span contents, byte_span *json, byte_span *binary,
               failure *error);

// An unsigned little-endian number of 1 to 4 bytes, at any alignment.
static inline uint32_t glb_number(const unsigned char *bytes, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint32_t)bytes[i] << (8 * i);
    return number;
}
