// The paths of what the server stores, as values that need no freeing.
#pragma once

#include <limits.h>
#include <stdbool.h>

// One that is cut short is still too long for the system, so it never names another file.
typedef struct {
    char text[PATH_MAX + 1];
} file_path;

file_path file_path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Makes each folder before the last slash. Users' names will be in them, so they are for the owner
// alone. Returns false and sets errno when it cannot.
bool file_path_make_folders(file_path path);
