// Bakes the static geometry: compact obstacles in upright boxes, listed in a ground grid.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/bake/bvh_build.h"
#include "scene/description.h"

typedef struct {
    list obstacles, cell_starts, cell_lists, layers; // The caller frees them.
    uint32_t roots[STATIC_TREES];                    // Nodes over all of the layers...
    uint32_t root_counts[STATIC_TREES];              // ...of which each tree has one, or none.
} static_index;

#define STATIC_INDEX_EMPTY                                                                         \
    ((static_index){.obstacles = LIST_OF(obstacle),                                                \
                    .cell_starts = LIST_OF(uint32_t),                                              \
                    .cell_lists = LIST_OF(uint32_t),                                               \
                    .layers = LIST_OF(baked_layer)})

// Reads the origin and the settings of `header`, and sets its grid and roots. Returns false when
// out of memory.
bool statics_bake(const scene_description *description, baked_scene *header, bvh_builder *builder,
                  static_index *index);
