#include "base/list.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool list_reserve(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity)
        return true;
    size_t wanted = *capacity + *capacity / 2;
    if (wanted < count)
        wanted = count;
    void *grown;
    memcpy(&grown, items, sizeof grown);
    if (wanted > SIZE_MAX / size || !(grown = realloc(grown, wanted * size)))
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

void *list_add(list *list, size_t count) {
    // One to spare, so that adding none still gives a pointer.
    if (!list_reserve(&list->items, &list->capacity, list->count + count + 1, list->size))
        return NULL;
    char *added = (char *)list->items + list->count * list->size;
    list->count += count;
    return memset(added, 0, count * list->size);
}

bool list_push(list *list, const void *item) {
    if (!list_reserve(&list->items, &list->capacity, list->count + 1, list->size))
        return false;
    memcpy((char *)list->items + list->count++ * list->size, item, list->size);
    return true;
}

bool list_lengthen(list *list, size_t count, size_t size) {
    list->size = size;
    return list_add(list, count - list->count);
}

void list_free(list *list) {
    free(list->items);
    *list = (struct list){.size = list->size};
}
