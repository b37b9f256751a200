// Gzipped copies of a scene's files. They are made once, so that no request costs a compression.
#pragma once

#include "base/byte_span.h"
#include "base/embedded.h"

typedef struct {
    embedded_file *table; // Of those that shrink enough to be worth it, under their own paths.
    byte_span mapped;
    size_t size; // Of all of them.
} gzipped_files;

// The paths must outlive it. `folder` is for files_map_new.
gzipped_files gzipped_files_create(const embedded_file *files, const char *folder);
void gzipped_files_free(gzipped_files *gzipped);
