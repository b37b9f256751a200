// Builds trees of boxes over packets of triangles. All of a scene's trees share two arrays.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/upright.h"
#include "scene/bake/triangle.h"

typedef struct {
    list packets, nodes;
} bvh_builder;

#define BVH_BUILDER_EMPTY ((bvh_builder){LIST_OF(packet), LIST_OF(box_node)})

enum { BVH_CLUSTER_SIZE = 64 };

// Told of compact subtrees that together hold every triangle once. Returns false to give up.
typedef bool cluster_listener(branch tree, const triangle *faces, size_t count, void *context);

// Builds a tree over at least one triangle, reordering them. `listen` may be NULL. Returns false
// when out of memory.
bool bvh_build(bvh_builder *builder, triangle *faces, size_t count, cluster_listener *listen,
               void *context, branch *tree);

// A node over up to PACKET_SIZE trees.
bool bvh_build_parent(bvh_builder *builder, const branch *branches, unsigned count, uint32_t *node);

// One tree over any number of them, but for none. It overwrites `branches`.
bool bvh_build_union(bvh_builder *builder, branch *branches, unsigned count, branch *tree);

// Valid until the builder grows.
mesh_bvh bvh_builder_mesh(const bvh_builder *builder, uint32_t node);

void bvh_builder_free(bvh_builder *builder);
