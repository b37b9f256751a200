// Apart from list.c, so that the WebAssembly module links no stdio.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/list.h"

bool list_add_string(list *strings, const char *format, ...) {
    strings->size = sizeof(char *);
    char **added = list_add(strings, 1);
    if (!added)
        return false;
    va_list arguments;
    va_start(arguments, format);
    bool written = vasprintf(added, format, arguments) >= 0;
    va_end(arguments);
    strings->count -= !written;
    return written;
}

void list_free_strings(list *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(list_string(strings, i));
    list_free(strings);
}
