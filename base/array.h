// Growing arrays, and lists of strings.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Makes room for `count` items of `size` bytes in the array whose pointer is at `array`, growing
// it geometrically. Returns false, and leaves the array as it was, when out of memory.
bool array_reserve(void *array, size_t *capacity, size_t count, size_t size);

// Owns its strings. Zeroed is empty.
typedef struct {
    char **items;
    size_t count, capacity;
} string_list;

// Returns false when out of memory.
bool string_list_add(string_list *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void string_list_free(string_list *list);

// Makes an array of `had` elements one of `count`, which is more than 0 and no less. The new ones
// are zero. It is inline so that the WebAssembly module can have it without the rest.
static inline bool array_lengthen(void *array, size_t had, size_t count, size_t size) {
    char *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, count * size);
    if (!items)
        return false;
    memset(items + had * size, 0, (count - had) * size);
    memcpy(array, &items, sizeof items);
    return true;
}
