// Builds trees of boxes over packets of triangles. All of a scene's trees share two arrays.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/upright.h"
#include "scene/bake/triangle.h"

typedef struct {
    list packets, nodes;
} forest;

#define FOREST_EMPTY ((forest){LIST_OF(packet), LIST_OF(box_node)})

enum { FOREST_CLUSTER_SIZE = 64 };

// Told of compact subtrees that together hold every triangle once. Returns false to give up.
typedef bool cluster_listener(branch tree, const triangle *members, size_t count, void *context);

// Builds a tree over at least one triangle, reordering them. `listen` may be NULL. Returns false
// when out of memory.
bool forest_plant(forest *trees, triangle *faces, size_t count, cluster_listener *listen,
                  void *context, branch *tree);

// A node over up to PACKET_SIZE trees.
bool forest_join(forest *trees, const branch *branches, unsigned count, uint32_t *node);

// Valid until the forest grows.
mesh_bvh forest_surface(const forest *trees, uint32_t node);

void forest_free(forest *trees);
