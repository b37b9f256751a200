// Lists of names with commas between them, and perhaps spaces after those.
#pragma once

#include <stdbool.h>
#include <string.h>

// NULL is an empty list.
static inline bool comma_list_have(const char *names, const char *name) {
    while (names && *names) {
        size_t length = strcspn(names, ",");
        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return true;
        names += length + strspn(names + length, ", ");
    }
    return false;
}
