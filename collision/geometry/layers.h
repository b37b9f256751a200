// Switches named parts of the static scene off and on.
//
// All rooms share the baked block, so a room switches them in its own copy of the block's header.
// That reaches into the block for all else, and serves every query in the block's place.
#pragma once

#include "collision/geometry/baked.h"

enum { LAYER_TOP_NODES = (BAKED_LAYER_NUMBERS + PACKET_SIZE - 1) / PACKET_SIZE };

// It must stay at one address.
typedef struct {
    baked_scene baked;
    box_node tops[STATIC_TREES][LAYER_TOP_NODES];
} layered_scene;

// They are numbered from 1 to this at most.
static inline uint32_t layers_count(const baked_scene *baked) {
    return baked->layers.count > BAKED_MAX_LAYERS ? BAKED_MAX_LAYERS
                                                  : (uint32_t)baked->layers.count - 1;
}

// All layers are on at first. `block` must outlive the scene.
void layers_open(layered_scene *scene, const baked_scene *block);

// Every cache of the scene's triangles is stale afterwards, and has to be emptied.
void layers_switch(layered_scene *scene, layer_set off);

// The triangles of some layers alone, whether those are on or off, unless another that is off has
// them too. It is valid as long as `tops`.
mesh_bvh layers_tree(const baked_scene *baked, layer_set layers, static_tree tree,
                     box_node tops[LAYER_TOP_NODES]);
