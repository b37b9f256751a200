// Warnings about extras. Another tool may put the same key on every node, so each is given once,
// with the first place and a count of the others.
#pragma once

#include <jansson.h>

#include "base/list.h"

// Zeroed is empty.
typedef struct {
    const char *kind, *name;
    size_t index;

    json_t *by_text; // [first place, count]
    bool out_of_memory;
} remarks;

// Says what the next remarks are about: a "node", "mesh" or "scene". `name` is borrowed, or NULL.
void remarks_turn_to(remarks *all, const char *kind, size_t index, const char *name);

void remarks_add(remarks *all, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Moves them to `warnings`. Returns false if memory ran out at any time.
bool remarks_close(remarks *all, list *warnings);
