// Where a node puts its mesh: its own transform, and those of its GPU instances.
#pragma once

#include "scene/import/gltf/accessor.h"
#include "scene/import/model.h"

// From the node's own space to its parent's.
transform placing_local(field node);

bool placing_is_instanced(field node);

// How many copies of its mesh the node claims to have. Reads no buffer.
size_t placing_count(field node);

// Adds those copies of `shape` to `result`, where `by` starts from the node's own space.
bool placing_add(accessors *all, field node, const model *shape, const transform *by,
                 collider_kind collider, model *result);
