#include "server/runtime/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// Read by jemalloc. Without its own thread it gives freed pages back only while more are being
// allocated, so a steady server would keep for good what a burst of welcomes once took.
const char *malloc_conf = "background_thread:true";

void memory_require(bool allocated) {
    if (allocated)
        return;
    fputs("holdfast: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *memory_zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    memory_require(memory);
    return memory;
}

char *memory_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    memory_require(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    return text;
}

void *memory_add(list *list) {
    void *added = list_add(list, 1);
    memory_require(added);
    return added;
}

void *memory_extend(byte_buffer *buffer, size_t size) {
    void *end = buffer_extend(buffer, size);
    memory_require(end);
    return end;
}

void memory_append(byte_buffer *buffer, const void *bytes, size_t size) {
    buffer_append(buffer, bytes, size);
    memory_require(!buffer->failed);
}

void memory_print(byte_buffer *buffer, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    memory_require(length >= 0);
    memory_append(buffer, text, length);
    free(text);
}

void memory_recycle(byte_buffer *buffer, size_t keep) {
    if (buffer->capacity > keep)
        buffer_free(buffer);
    buffer_clear(buffer);
}
