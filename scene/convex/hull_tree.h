// For each object's mesh, a binary tree of convex hulls around ever fewer of its triangles.
//
// A hull encloses its triangles, and may enclose much else, such as the inside of a mug. Whoever
// finds a contact on it asks the mesh whether there is a surface there, and if not goes on to its
// children. So no mesh needs to be closed, and none is cut into pieces more finely than its use
// demands. Only the server has these trees. They are one block with no pointers.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/convex/hull.h"

typedef struct {
    uint32_t block;    // The first that has its points.
    uint32_t first;    // Its two children; or for a leaf, where its triangles are listed.
    float radius;      // With this, a few of the corners stand for them all.
    float size;        // Its greatest width, about.
    uint8_t count;     // Of points. The root of an empty mesh has none.
    uint8_t triangles; // 0 unless it is a leaf.
} hull_node;

typedef struct hull_trees {
    size_t size;
    size_t nodes, blocks, triangles; // Where each array begins, in bytes.
} hull_trees;

// Returns NULL when out of memory. Release it with free.
hull_trees *hull_trees_build(const baked_scene *baked);

// The root of each shape has that shape's number.
static inline const hull_node *hull_trees_node(const hull_trees *trees, uint32_t number) {
    return (const hull_node *)((const char *)trees + trees->nodes) + number;
}

static inline hull hull_trees_hull(const hull_trees *trees, const hull_node *node) {
    return (hull){(const hull_block *)((const char *)trees + trees->blocks) + node->block,
                  node->count, node->radius};
}

// A leaf's triangles, numbered as in a mesh_hit.
static inline const uint32_t *hull_trees_triangles(const hull_trees *trees, const hull_node *leaf) {
    return (const uint32_t *)((const char *)trees + trees->triangles) + leaf->first;
}
