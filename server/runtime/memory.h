// Allocation for the server's own bookkeeping.
//
// Threads that lose a message between them cannot agree again, so running out of memory here ends
// the program with status 1. A room or a user that does not fit is only refused.
#pragma once

#include "base/buffer.h"
#include "base/list.h"

// Zeroed memory, for the caller to free.
void *memory_zeroed(size_t count, size_t size);

// A new string, for the caller to free.
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Adds one zeroed element to a list, and returns it.
void *memory_add(list *list);

// buffer_extend that never returns NULL.
void *memory_extend(byte_buffer *buffer, size_t size);

// Each appends to a buffer: bytes, or text without its NUL.
void memory_append(byte_buffer *buffer, const void *bytes, size_t size);
void memory_print(byte_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Ends the program unless `allocated`.
void memory_require(bool allocated);

// Clears a buffer, and gives its memory back if a burst has grown it past `keep` bytes.
void memory_recycle(byte_buffer *buffer, size_t keep);
