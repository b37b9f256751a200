// The baked scene: one flat block with no pointers, so that it can be copied or downloaded whole.
//
// Coordinates are in scene space, around `origin`. The layout is private to this version.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/settings.h"
#include "collision/geometry/upright.h"

// What meets an obstacle. The two differ only for a `box` collider.
typedef enum {
    LAYER_BODY = 1,
    LAYER_FINE = 2, // Heads, hands and objects.
    LAYER_ALL = LAYER_BODY | LAYER_FINE,
} layer_mask;

// A compact group of static triangles.
typedef struct {
    upright_box box; // Encloses them all.
    branch tree;
    uint16_t first_column, first_row; // The lowest cell that lists it.
    uint32_t layers;
} obstacle;

// The mesh of one or more objects, in their own frame.
typedef struct {
    uint32_t root;     // A node.
    vec3 centre, half; // Its bounding box.
    float radius;      // Of a sphere about `centre`.
    vec3 mass_centre;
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
    uint64_t offset; // In bytes, from the start of the block.
    uint64_t count;
} baked_array;

typedef struct baked_scene {
    uint64_t size;
    double origin[3];
    walk_settings walk;
    float min_up; // The cosine of walk.slope.
    float lowest; // The height of the lowest surface, object or spawn.
    ground_grid grid;
    uint32_t body_root, fine_root; // Nodes over all of the static triangles of each layer.
    baked_array packets, nodes, obstacles, shapes, spawns;
    baked_array cell_starts; // Where each cell's list begins in cell_lists, and the last one ends.
    baked_array cell_lists;
} baked_scene;

static inline const void *baked_at(const baked_scene *baked, baked_array array) {
    return (const char *)baked + array.offset;
}

// The triangles under one node of the block.
static inline mesh_bvh baked_bvh(const baked_scene *baked, uint32_t root) {
    const box_node *nodes = baked_at(baked, baked->nodes);
    return (mesh_bvh){nodes + root, 1, nodes, baked_at(baked, baked->packets)};
}

// All static triangles that `layer` meets, for a query too long or too rare for the grid's cache.
INLINE_IF_NATIVE mesh_bvh baked_statics(const baked_scene *baked, layer_mask layer) {
    return baked_bvh(baked, layer == LAYER_BODY ? baked->body_root : baked->fine_root);
}

static inline const object_shape *baked_shape(const baked_scene *baked, uint32_t index) {
    return (const object_shape *)baked_at(baked, baked->shapes) + index;
}

static inline spawn_point baked_spawn(const baked_scene *baked, uint32_t turn) {
    return ((const spawn_point *)baked_at(baked, baked->spawns))[turn % baked->spawns.count];
}

// A point of world space in scene space. It must be within a float's range of the origin.
static inline vec3 baked_from_world(const baked_scene *baked, const double point[3]) {
    return (vec3){(float)(point[0] - baked->origin[0]), (float)(point[1] - baked->origin[1]),
                  (float)(point[2] - baked->origin[2])};
}
