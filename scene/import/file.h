// The one place where importing reads files: from the disk, or from an embedded table.
//
// Each function that can fail returns NULL when it worked, and otherwise the cause, as a constant
// phrase for the caller to put after the file's name.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/byte_span.h"
#include "base/failure.h"
#include "scene/description.h"

#define FILE_MAX_BYTES ((size_t)2 << 30)

typedef struct {
    const char *path;
    const embedded_file *table; // Where `path` is looked up; NULL for the disk.
} file_location;

// Reads a whole regular file. Pipes and devices are refused, since they may never end.
const char *file_read(file_location file, byte_span *contents);

// Whether it has one of the extensions that glTF gives to buffers, whose bytes could be anything.
bool file_is_named_as_buffer(const char *path);

// The entry of an embedded file; NULL if there is none.
const embedded_file *file_embedded(file_location file);

// Finds the regular file that `from` names as `name`. It must lie in or below the folder of `from`
// and not be hidden, also after following links, and start as one of its kind does. The caller
// frees `*path`, which has no links in it.
const char *file_find_inside(file_location from, const char *name, file_kind kind, char **path);

// Opens a file at a path that had no links when the scene was loaded. It must still have none, and
// start as one of its kind does. The caller closes the descriptor.
const char *file_open_checked(const char *path, file_kind kind, int *descriptor);
