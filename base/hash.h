// FNV-1a, for spreading things out and for telling a change. It is no defence against chosen input.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

// For bytes that come in pieces: begin with HASH_START, add each, and end.
static inline uint64_t hash_add(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t hash_end(uint64_t hash) {
    return hash ^ hash >> 32; // The low bits alone mix poorly.
}

static inline uint64_t hash_bytes(const void *bytes, size_t size) {
    return hash_end(hash_add(HASH_START, bytes, size));
}
