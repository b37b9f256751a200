// Asks for memory ahead of its use. In a crowd, each user has left the processor's cache since
// their last turn, and lines that are asked for together arrive together.
#pragma once

#include <stddef.h>

static inline void prefetch(const void *start, size_t size) {
    enum { LINE = 64 };
    for (size_t at = 0; at < size; at += LINE)
        __builtin_prefetch((const char *)start + at);
}
