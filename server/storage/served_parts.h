// The baked scene as clients download it (scene/bake/cut.h). All but the first part are kept only
// gzipped, since that is how nearly every client takes them.
#pragma once

#include "base/embedded.h"
#include "scene/bake/cut.h"

typedef struct {
    char name[PART_NAME_BYTES + 1];
    embedded_file gzipped; // It has no path.
    size_t size;           // Unpacked.
} served_part;

typedef struct {
    byte_buffer first;
    list others; // Of served_part, by name.
    size_t size; // Of all, as they are kept.
} served_parts;

served_parts served_parts_create(const scene *scene);
void served_parts_free(served_parts *parts);

// NULL if it has none of that name.
const served_part *served_parts_find(const served_parts *parts, const char *name);

// Appends a part's bytes as they are.
void served_part_unpack(const served_part *part, byte_buffer *out);
