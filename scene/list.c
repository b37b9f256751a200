#include "scene/list.h"

#include <stdlib.h>
#include <string.h>

void *list_add(list *array, size_t count) {
    if (!array->items || array->count + count > array->capacity) {
        size_t capacity = array->count + array->count / 2 + count + 8;
        void *items = reallocarray(array->items, capacity, array->size);
        if (!items)
            return NULL;
        array->items = items;
        array->capacity = capacity;
    }
    char *added = (char *)array->items + array->count * array->size;
    array->count += count;
    return memset(added, 0, count * array->size);
}

void list_free(list *array) {
    free(array->items);
    *array = (list){.size = array->size};
}
