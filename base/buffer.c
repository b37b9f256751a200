#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"

enum { SLACK_BYTES = 256 }; // So that a short message takes one allocation.

bool buffer_reserve(byte_buffer *buffer, size_t extra) {
    if (extra < SIZE_MAX / 4 &&
        list_reserve(&buffer->bytes, &buffer->capacity, buffer->size + extra + SLACK_BYTES, 1))
        return true;
    buffer->failed = true;
    return false;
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
