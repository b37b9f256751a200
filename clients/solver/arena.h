// Blocks of memory that are freed together. NULL is an empty arena.
#pragma once

#include <stddef.h>

typedef struct arena_block *arena;

// `owner` points to the arena. Returns zeroed bytes, or NULL when out of memory.
void *arena_allocate(void *owner, size_t size);

// Leaves it empty.
void arena_free(arena *blocks);
