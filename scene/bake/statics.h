// Bakes the static geometry: compact obstacles in upright boxes, listed in a ground grid.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/bake/bvh_build.h"
#include "scene/description.h"

typedef struct {
    list obstacles, cell_starts, cell_lists; // The caller frees them.
} static_index;

#define STATIC_INDEX_EMPTY ((static_index){LIST_OF(obstacle), LIST_OF(uint32_t), LIST_OF(uint32_t)})

// Reads the origin and the settings of `header`, and sets its grid and roots. Returns false when
// out of memory.
bool statics_bake(const scene_description *description, baked_scene *header, bvh_builder *builder,
                  static_index *index);
