// The contents of one mesh file, whatever its format, and the means to build them up.
#pragma once

#include "scene/array.h"
#include "scene/description.h"
#include "scene/import/file.h"
#include "scene/import/transform.h"

// How every reader words the refusal, so that it reads the same wherever the count runs out.
#define TOO_MANY_TRIANGLES "this takes the scene over the limit of 20,000,000 triangles"
_Static_assert(SCENE_MAX_TRIANGLES == 20000000, "TOO_MANY_TRIANGLES states the limit");

// Zeroed is empty. Once read, every vertex belongs to a triangle.
typedef struct {
    source_mesh mesh;
    source_part *parts;
    size_t part_count;
    size_t vertex_capacity, triangle_capacity, part_capacity;

    string_list resources; // Buffers and images, relative to the file, unescaped.
    string_list libraries; // Material libraries, which name more images.
    string_list warnings;  // Without the file's name.
} model;

// What a reader is given.
typedef struct {
    file_location file; // For messages, and to find buffers.
    blob contents;
    size_t max_triangles; // What is left of the scene's limit.
} model_input;

// Makes room for this many more. Like the rest, returns false when out of memory.
bool model_reserve(model *target, size_t vertices, size_t triangles);

// Makes a part of the triangles that are in none yet, if there are any.
bool model_end_part(model *target);

// Adds a moved copy of the triangles and parts of `source`. Front faces stay in front.
bool model_append(model *target, const model *source, const transform *by);

bool model_drop_unused_vertices(model *target);

void model_free(model *target);
