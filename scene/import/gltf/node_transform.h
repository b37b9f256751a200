// Where a node puts its mesh: its own transform, and those of its GPU instances.
#pragma once

#include "scene/import/gltf/accessor.h"
#include "scene/import/model.h"

// A matrix as glTF stores it.
affine node_transform_from_columns(const double columns[16]);

// From the node's own space to its parent's.
affine node_transform_local(json_field node);

// The same, in the parts that an animation replaces and the rest, which comes first.
void node_transform_parts(json_field node, double position[3], double rotation[4], affine *scale);

bool node_transform_is_instanced(json_field node);

// How many copies of its mesh the node claims to have. Reads no buffer.
size_t node_transform_count(json_field node);

// Adds those copies of `shape` to `result`, where `by` starts from the node's own space.
bool node_transform_apply(accessors *accessors, json_field node, const model *shape,
                          const affine *by, part_traits traits, model *result);
