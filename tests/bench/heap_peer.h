// Another engine's rigid bodies, in the bin of tests/audit/heap.h.
#pragma once

#include <stddef.h>

#include "collision/geometry/vec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const vec3 *points;
    size_t count;
} convex_piece;

typedef struct {
    const convex_piece *pieces;
    size_t piece_count;
    float mass;
} body_kind;

// The bodies are of the kinds in turn.
typedef struct {
    const body_kind *kinds;
    size_t kind_count;
    const pose *poses;
    size_t count;
    vec3 floor, bin; // The middle of the bin's floor, and its size.
} peer_heap;

typedef struct {
    void *(*open)(const peer_heap *heap);
    void (*close)(void *stage);
    // Returns whether any body is still awake.
    bool (*step)(void *stage, float seconds);
    void (*poses)(void *stage, pose *poses);
} heap_peer;

extern const heap_peer heap_jolt __attribute__((weak)); // Its address is NULL without Jolt.

#ifdef __cplusplus
}
#endif
