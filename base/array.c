#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool array_reserve(void *array, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity)
        return true;
    size_t wanted = *capacity + *capacity / 2;
    if (wanted < count)
        wanted = count;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, wanted, size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = wanted;
    return true;
}

bool string_list_add(string_list *list, const char *format, ...) {
    if (!array_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        return false;
    va_list arguments;
    va_start(arguments, format);
    bool written = vasprintf(&list->items[list->count], format, arguments) >= 0;
    va_end(arguments);
    list->count += written;
    return written;
}

void string_list_free(string_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (string_list){0};
}
