// A growing run of bytes that keeps its memory when cleared, so steady use allocates nothing. For
// anything but bytes, use a list.
//
// Zero is an empty buffer. Running out of memory sets `failed` until the next clear, so a caller
// appends freely and checks once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
} byte_buffer;

// Reserves `extra` more bytes, which may move the contents.
bool buffer_reserve(byte_buffer *buffer, size_t extra);

// Adds `size` bytes for the caller to fill and returns them, or NULL when out of memory.
static inline void *buffer_extend(byte_buffer *buffer, size_t size) {
    if (size >= buffer->capacity - buffer->size && !buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void buffer_append(byte_buffer *buffer, const void *bytes, size_t size);

// The same in the form of msgpack-c's callback.
static inline int buffer_append_packed(void *buffer, const char *bytes, size_t size) {
    buffer_append(buffer, bytes, size);
    return 0;
}

static inline void buffer_clear(byte_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

// Releases the memory and leaves the buffer empty and usable.
void buffer_free(byte_buffer *buffer);
