#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

bool buffer_reserve(byte_buffer *buffer, size_t extra) {
    if (extra < buffer->capacity - buffer->size)
        return true;
    uint8_t *bytes = NULL;
    size_t capacity = buffer->capacity ? buffer->capacity : FIRST_CAPACITY;
    if (extra < SIZE_MAX / 4) {
        while (capacity <= buffer->size + extra)
            capacity *= 2;
        bytes = realloc(buffer->bytes, capacity);
    }
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(byte_buffer *buffer, const void *bytes, size_t size) {
    void *end = size ? buffer_extend(buffer, size) : NULL;
    if (end)
        memcpy(end, bytes, size);
}

void buffer_free(byte_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (byte_buffer){0};
}
