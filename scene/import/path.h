// File names, as text. Nothing here touches the disk. The importer's `basename` is GNU's, from
// string.h, which gives what follows the last slash.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the name ends in `extension` (".obj"), in any case.
bool path_has_extension(const char *path, const char *extension);

// Whether any of its steps starts with a dot.
bool path_is_hidden(const char *path);

// The length of the folders that both start with, up to the last slash that they share.
size_t path_shared_folder(const char *a, const char *b);

// `name`, as written inside the file `from`, as a path of its own: with forward slashes, and with
// no "." or empty steps. The caller frees it. NULL when out of memory.
char *path_beside(const char *from, const char *name);

// Of a path on the disk of whoever wrote it ("C:\maps\wood.png", "/home/a/wood.png" or a file:
// URL), the file's name. Any other name is returned whole.
const char *path_without_disk(const char *name);

// Rewrites `name` in place as a relative path with forward slashes and no "." or ".." steps.
// Returns false if it is absolute, is a URL, or climbs above where it starts.
bool path_confine(char *name);
