// Whole files, folders and scratch files. Each function that fails sets errno.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/byte_span.h"
#include "base/list.h"

#define FILES_TEMPORARY_PREFIX ".holdfast-"

bool files_write(int file, const void *bytes, size_t size);

// Writes the pieces as one file, whole or not at all: what was there stays until its replacement
// is on the disk. A crash may leave a file beside it whose name has FILES_TEMPORARY_PREFIX.
bool files_replace(const char *path, mode_t mode, const byte_span *pieces, size_t count);

// Removes a file, if it is there, so that a loss of power does not bring it back.
bool files_remove(const char *path);

// The names in a folder, in order, for list_free_strings. None if it cannot be read.
list files_list(const char *folder);

// Removes what files_replace has left in a folder, over an hour ago.
void files_remove_leftovers(const char *folder);

// An empty file with no name, which so goes with the process however that ends; or -1. It is in
// memory if `folder` cannot have such a file, or is NULL.
int files_open_scratch(const char *folder);

// Appends the rest of `from` to `to`.
bool files_copy(int from, int to);

// Maps all of a scratch file, which may then be closed. Release the bytes with files_unmap.
bool files_map(int file, byte_span *contents);
void files_unmap(byte_span *contents);

// Maps `size` zeroed bytes that may be written, for files_unmap. They are in a scratch file if
// `folder` has the space for one, and otherwise in memory.
bool files_map_new(const char *folder, size_t size, byte_span *contents);

// Gives back the space of all but the first `size` bytes of what files_map_new has mapped.
void files_discard_after(byte_span contents, size_t size);

// Gives back the memory that reading mapped bytes took. They are read again when they are needed.
void files_page_out(byte_span contents);
