// The baked scene: one flat block with no pointers, so that it can be copied whole. A browser
// gets it in parts (part.h), and has no obstacles or cells in it.
//
// Coordinates are in scene space, around `origin`. The layout is private to this version.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/model.h"
#include "collision/geometry/settings.h"
#include "collision/geometry/upright.h"

// What meets an obstacle. The two differ only for a `box` collider.
typedef enum {
    FILTER_BODY = 1,
    FILTER_FINE = 2, // Heads, hands and objects.
    FILTER_ALL = FILTER_BODY | FILTER_FINE,
} filter_mask;

// The trees over the static scene. The climbable triangles are in the others too, if they are
// solid.
typedef enum { TREE_BODY, TREE_FINE, TREE_CLIMB, STATIC_TREES } static_tree;

// What is in several layers at once has a number too, after those of the layers themselves.
enum { BAKED_MAX_LAYERS = 64, BAKED_LAYER_NUMBERS = 255 };

// Bit n - 1 is for layer n. What is in no layer has the number 0, and is always there.
typedef uint64_t layer_set;

static inline layer_set layer_bit(uint32_t layer) {
    return layer ? (layer_set)1 << (layer - 1) : 0;
}

static inline bool layer_is_in(layer_set set, uint32_t layer) {
    return set & layer_bit(layer);
}

// The triangles that are in just these layers, and are there while all of them are on.
typedef struct {
    layer_set set;
    branch trees[STATIC_TREES];
    uint32_t filled; // Bit t: trees[t] is set.
} baked_layer;

// A compact group of static triangles.
typedef struct {
    upright_box box; // Encloses them all.
    branch tree;
    uint16_t first_column, first_row; // The lowest cell that lists it.
    uint16_t filters, layer;
} obstacle;

// The mesh of one or more objects, in their own frame.
typedef struct {
    uint32_t root;       // A node.
    PADDED_VEC3(centre); // Of its bounding box.
    PADDED_VEC3(half);
    float radius; // Of a sphere about `centre`.
    PADDED_VEC3(mass_centre);
    float spread[6]; // The inertia of one kilogram about that centre: xx, yy, zz, xy, xz, yz.
} object_shape;

typedef struct {
    vec3 feet;
    float yaw;
} spawn_point;

// A regular grid on the ground. Each cell lists every obstacle that overlaps it, on any storey.
typedef struct {
    float min_x, min_z;
    float cell_size;
    uint32_t columns, rows;
} ground_grid;

typedef struct {
    int64_t offset; // In bytes, from the header.
    uint64_t count;
} baked_array;

typedef struct baked_scene {
    uint64_t size;
    double origin[3];
    walk_settings walk;
    float min_up;           // The cosine of walk.slope.
    float lowest;           // The height of the lowest surface, object or spawn.
    bool carried_sockets;   // Some are on objects.
    bool climbable_objects; // Some model says `climb`.
    ground_grid grid;
    uint32_t body_root, fine_root; // Nodes over all static triangles of each filter, on or off.
    baked_array packets, nodes, obstacles, shapes, spawns;
    baked_array models, sockets, names, keyframes;
    baked_array layers;      // By their numbers, from 0.
    baked_array cell_starts; // Where each cell's list begins in cell_lists, and the last one ends.
    baked_array cell_lists;

    // All from `packets` to here are arrays.
    // In the block, all layers are on. A room switches them in a header of its own (layers.h).
    layer_set off;
    baked_array tops[STATIC_TREES]; // Nodes over the layers that are on. No climbable has none.
} baked_scene;

_Static_assert(sizeof(baked_layer) == 120 && sizeof(obstacle) == 84 && sizeof(object_shape) == 80 &&
                   sizeof(keyframe) == 36 && sizeof(object_model) == 152 &&
                   sizeof(socket_def) == 64,
               "the server bakes what WebAssembly reads, so their layouts must agree");

static inline const void *baked_at(const baked_scene *baked, baked_array array) {
    return (const char *)baked + array.offset;
}

static inline mesh_bvh baked_under(const baked_scene *baked, const box_node *tops, uint32_t count) {
#ifdef __wasm__
    return (mesh_bvh){tops, count};
#else
    return (mesh_bvh){tops, count, baked_at(baked, baked->nodes), baked_at(baked, baked->packets)};
#endif
}

// The triangles under one node of the block.
static inline mesh_bvh baked_bvh(const baked_scene *baked, uint32_t root) {
    mesh_bvh mesh = baked_under(baked, NULL, 1);
    mesh.tops = bvh_node(&mesh, root);
    return mesh;
}

static inline mesh_bvh baked_tree(const baked_scene *baked, static_tree tree) {
    return baked_under(baked, baked_at(baked, baked->tops[tree]),
                       (uint32_t)baked->tops[tree].count);
}

static inline bool obstacle_meets(const baked_scene *baked, const obstacle *listed,
                                  filter_mask filter) {
    const baked_layer *layers = baked_at(baked, baked->layers);
    return listed->filters & filter && !(baked->off && baked->off & layers[listed->layer].set);
}

// All static triangles that `filter` meets, for a query too long or too rare for the grid's cache.
INLINE_IF_NATIVE mesh_bvh baked_statics(const baked_scene *baked, filter_mask filter) {
    return baked_tree(baked, filter == FILTER_BODY ? TREE_BODY : TREE_FINE);
}

static inline const object_shape *baked_shape(const baked_scene *baked, uint32_t index) {
    return (const object_shape *)baked_at(baked, baked->shapes) + index;
}

static inline const object_model *baked_model(const baked_scene *baked, uint32_t number) {
    return (const object_model *)baked_at(baked, baked->models) + number;
}

static inline const socket_def *baked_socket(const baked_scene *baked, uint32_t number) {
    return (const socket_def *)baked_at(baked, baked->sockets) + number - 1;
}

static inline spawn_point baked_spawn(const baked_scene *baked, uint32_t turn) {
    const float(*all)[4] = baked_at(baked, baked->spawns); // As the server lays out a spawn_point.
    const float *numbers = all[turn % (uint32_t)baked->spawns.count];
    return (spawn_point){{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

// A point of world space in scene space. It must be within a float's range of the origin.
static inline vec3 baked_from_world(const baked_scene *baked, const double point[3]) {
    return (vec3){(float)(point[0] - baked->origin[0]), (float)(point[1] - baked->origin[1]),
                  (float)(point[2] - baked->origin[2])};
}
