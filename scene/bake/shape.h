// Bakes an object's mesh: its tree, its bounds and how its mass is spread.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/bake/bvh_build.h"

// Returns false when out of memory. A mesh with no surface gives a shape that meets nothing.
bool shape_bake(const source_mesh *mesh, bvh_builder *builder, object_shape *shape);
