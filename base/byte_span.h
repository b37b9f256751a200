// A run of bytes that is borrowed, or that lies within the allocation `owned`.
#pragma once

#include <stdlib.h>

typedef struct {
    const unsigned char *bytes;
    size_t size;
    void *owned;
} byte_span;

static inline void byte_span_free(byte_span *span) {
    free(span->owned);
    *span = (byte_span){0};
}
