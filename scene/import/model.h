// The contents of one mesh file, whatever its format, and the means to build them up.
#pragma once

#include "base/list.h"
#include "scene/description.h"
#include "scene/import/affine.h"
#include "scene/import/file.h"

// How every reader words the refusal, so that it reads the same wherever the count runs out.
#define TOO_MANY_TRIANGLES "this takes the scene over the limit of 20,000,000 triangles"
_Static_assert(SCENE_MAX_TRIANGLES == 20000000, "TOO_MANY_TRIANGLES states the limit");

// Of a part whose file does not say; its placement then does.
#define COLLIDER_UNSET ((collider_kind)(COLLIDER_NONE + 1))

// A node that its file's extras make an object, a spawn, a socket or a zone. Each uses its own
// members.
typedef struct {
    size_t node;
    affine world; // From the node's own space to the file's.
    char *name;   // NULL if it has none.

    size_t shape; // Into the model's `shapes`.
    double mass;
    source_joint joint; // In the node's own space.
    bool push, has_axis, absent;

    bool has_yaw;
    double yaw;

    source_socket socket; // With no name or position.
} annotation;

static inline annotation *annotation_at(const list *annotations, size_t index) {
    return (annotation *)annotations->items + index;
}

typedef struct model model;

// What a glTF's extras say. Zeroed is empty.
typedef struct {
    list objects, spawns, sockets, zones;
    model *shapes; // Each in its node's own space. Linked duplicates share one.
    size_t shape_count;
    bool has_walk;
    walk_settings walk; // As property_walk gives it.
} file_annotations;

// Zeroed is empty. Once read, every vertex belongs to a triangle.
struct model {
    source_mesh mesh;
    source_part *parts;
    size_t part_count;
    size_t vertex_capacity, triangle_capacity, part_capacity;

    // The files that it names: relative to it, and unescaped.
    list geometry_buffers, other_buffers, unused_buffers, images;
    list libraries;               // Material libraries, which name more images.
    list warnings;                // Without the file's name.
    file_annotations annotations; // Its objects are not in `mesh`.
};

// What a reader is given.
typedef struct {
    file_location file; // For messages, and to find buffers.
    byte_span contents;
    size_t max_triangles; // What is left of the scene's limit.
} model_input;

// Reserves this many more. Like the rest, returns false when out of memory.
bool model_reserve(model *target, size_t vertices, size_t triangles);

// Makes a part of the triangles that are in none yet, if there are any.
bool model_end_part(model *target);

// Adds a moved copy of the triangles and parts of `source`. Front faces stay in front. Parts with
// no collider get `collider`.
bool model_append(model *target, const model *source, const affine *by, collider_kind collider);

// Likewise, and also adds its annotated objects from number `first` on, as they stand in the file.
bool model_append_with_objects(model *target, const model *source, size_t first, const affine *by,
                               collider_kind collider);

// How many triangles that adds.
size_t model_count_with_objects(const model *source, size_t first);

// Drops the parts that are only drawn, unless all of them are.
bool model_keep_solid(model *target);

bool model_drop_unused_vertices(model *target);

void annotation_free(annotation *target);
void model_free(model *target);
