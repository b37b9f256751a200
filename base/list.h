// A growing array of one type of element. All zero but for `size` is an empty list.
#pragma once

#include <stddef.h>

typedef struct {
    size_t size; // Of an element.
    void *items; // Owned; release it with list_free.
    size_t count, capacity;
} list;

#define LIST_OF(type) ((list){.size = sizeof(type)})

// Appends `count` zeroed elements and returns the first, or NULL when out of memory.
void *list_add(list *array, size_t count);

void list_free(list *array);
