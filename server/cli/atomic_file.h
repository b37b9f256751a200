// Writes a user's file whole or not at all: what was there stays until its replacement is complete.
#pragma once

#include <stddef.h>

#include "base/failure.h"

// Whether atomic_file_write is likely to work, so that a mistake shows before long work and not
// after.
bool atomic_file_is_writable(const char *path, failure *error);

// Follows a symbolic link, and keeps the permissions of a file that is there.
bool atomic_file_write(const char *path, const char *bytes, size_t size, failure *error);
