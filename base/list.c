#include "base/list.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

void *list_add(list *array, size_t count) {
    // One to spare, so that adding none still gives a pointer.
    if (!array_reserve(&array->items, &array->capacity, array->count + count + 1, array->size))
        return NULL;
    char *added = (char *)array->items + array->count * array->size;
    array->count += count;
    return memset(added, 0, count * array->size);
}

void list_free(list *array) {
    free(array->items);
    *array = (list){.size = array->size};
}
