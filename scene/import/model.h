// The contents of one mesh file, whatever its format, and the means to build them up.
#pragma once

#include "base/list.h"
#include "scene/description.h"
#include "scene/import/affine.h"
#include "scene/import/file.h"
#include "scene/import/motion.h"

// How every reader words the refusal, so that it reads the same wherever the count runs out.
#define TOO_MANY_TRIANGLES "this takes the scene over the limit of 20,000,000 triangles"
_Static_assert(SCENE_MAX_TRIANGLES == 20000000, "TOO_MANY_TRIANGLES states the limit");

// What a part is like. Where its file does not say, its placement does.
typedef struct {
    uint8_t collider, climb, layer; // As in source_part, or TRAIT_UNSET.
} part_traits;

enum { TRAIT_UNSET = UINT8_MAX };
#define TRAITS_UNSET ((part_traits){TRAIT_UNSET, TRAIT_UNSET, TRAIT_UNSET})

// `own`, with what it leaves unset taken from `fallback`.
part_traits model_fill_traits(part_traits own, part_traits fallback);

// From the most substantial to the least.
typedef enum { OPACITY_OPAQUE, OPACITY_SEE_THROUGH, OPACITY_GLOW } part_opacity;

typedef struct {
    size_t first_triangle, triangle_count;
    part_opacity opacity;
    part_traits traits;
    const char *name; // NULL, or one of the `part_names` of the file that it came from.
} model_part;

#define MODEL_NONE UINT32_MAX

// A node that its file makes an object, a spawn, a socket or a zone.
typedef struct {
    size_t node;
    affine world;   // From the node's own space to the file's.
    char *name;     // NULL if it has none.
    uint32_t owner; // The nearest object above it, or MODEL_NONE.
    char *parent;   // NULL, or what its extras call its parent, in place of the owner.
    bool detached;  // Its extras say that it has no parent.

    bool has_yaw;
    double yaw;

    source_socket socket; // With no name, position or parent.
} annotation;

static inline annotation *annotation_at(const list *annotations, size_t index) {
    return (annotation *)annotations->items + index;
}

typedef struct {
    annotation at;
    source_object given; // With no name, placing or parent. Its joint is in the node's own space.
    bool has_axis;
    bool has_mate;
    affine mate;        // From the mate's space to the node's own.
    motion *motion;     // NULL unless it is animated.
    part_traits traits; // Of its node.

    bool marked;     // Its extras make it an object, rather than an animation or `climb`.
    bool outermost;  // It is marked, and no object above it is.
    uint32_t depth;  // The objects above it.
    size_t shape;    // Into the model's `shapes`.
    size_t stand_in; // Itself, or for a pivot an object below it that has triangles.
    size_t tree;     // Into `tree_sizes`.
} annotated_object;

static inline annotated_object *annotated_object_at(const list *objects, size_t index) {
    return (annotated_object *)objects->items + index;
}

typedef struct model model;

// What a glTF's extras and animations say. Zeroed is empty.
typedef struct {
    list objects; // Of annotated_object; owners come first.
    list spawns, sockets, zones;
    // How many objects each topmost one has, with itself. Trees with a marked object come first.
    size_t *tree_sizes;
    size_t tree_count, marked_tree_count;
    uint32_t *node_parents; // By node, with MODEL_NONE for a root.
    list layer_nodes;       // Of source_layer_node.
    model *shapes;          // Each in its node's own space. Linked duplicates share one.
    size_t shape_count;
    bool has_walk;
    walk_settings walk; // As property_walk gives it.
} file_annotations;

// What a file says of its own coordinates.
typedef struct {
    double unit; // In metres; 0 if it does not say.
    bool z_up;
    bool applied;      // It was converted from such a file, and is now in metres and upright.
    bool wants_ground; // As in scene_description, at this height.
    double ground_height;
} stated_frame;

// Zeroed is empty. Once read, every vertex belongs to a triangle.
struct model {
    source_mesh mesh;
    model_part *parts;
    size_t part_count;
    size_t vertex_capacity, triangle_capacity, part_capacity;
    list part_names;
    stated_frame stated;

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
    size_t max_triangles;          // What is left of the scene's limit.
    animation_mode animation;      // For nodes that do not say.
    scene_description *scenery_of; // To add its layers to. NULL if the file is not scenery.
} model_input;

// Reserves this many more. Like the rest, returns false when out of memory.
bool model_reserve(model *target, size_t vertices, size_t triangles);

// Makes a part of the triangles that are in none yet, if there are any.
bool model_end_part(model *target);

// Adds a moved copy of the triangles and parts of `source`. Front faces stay in front. `traits` are
// for what a part leaves unset.
bool model_append(model *target, const model *source, const affine *by, part_traits traits);

// Likewise, and also adds its annotated objects from tree number `first` on, as they stand in the
// file.
bool model_append_with_objects(model *target, const model *source, size_t first, const affine *by,
                               part_traits traits);

// How many triangles that adds.
size_t model_count_with_objects(const model *source, size_t first);

// Names the parts from number `first` on. `file` is the model that keeps the name, which may be
// NULL.
bool model_name_parts(model *target, size_t first, model *file, const char *name);

// Keeps only the triangles that pass, and the parts and vertices that they use.
typedef bool triangle_test(const model *source, const model_part *part, size_t triangle,
                           const void *context);
bool model_filter(model *target, triangle_test *passes, const void *context);

// Drops the parts that are only drawn, unless all of them are.
bool model_keep_solid(model *target);

bool model_drop_unused_vertices(model *target);

void annotation_free(annotation *target);
void annotated_object_free(annotated_object *target);
void model_free(model *target);
