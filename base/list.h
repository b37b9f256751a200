// The growing array. All zero but for `size` is an empty list.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct list {
    size_t size; // Of an element.
    void *items; // Owned; release it with list_free.
    size_t count, capacity;
} list;

#define LIST_OF(type) ((list){.size = sizeof(type)})

// Appends `count` zeroed elements and returns the first, or NULL when out of memory.
void *list_add(list *list, size_t count);

// Appends a copy of `item`. Returns false when out of memory.
bool list_push(list *list, const void *item);

// Appends zeroed elements of `size` bytes until there are `count`, which is no fewer than there
// are. The list may be all zero. Returns false when out of memory.
bool list_lengthen(list *list, size_t count, size_t size);

void list_free(list *list);

// A list of strings owns them, and may start all zero. Adding returns false when out of memory.
bool list_add_string(list *strings, const char *format, ...) __attribute__((format(printf, 2, 3)));
void list_free_strings(list *strings);

static inline char *list_string(const list *strings, size_t index) {
    return ((char **)strings->items)[index];
}

// How a list grows, for a struct that has its own typed pointer, such as a mesh or a byte buffer.
// `items` is that pointer's address. Returns false, and changes nothing, when out of memory.
bool list_reserve(void *items, size_t *capacity, size_t count, size_t size);
