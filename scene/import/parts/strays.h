// Stray parts: the bit of a surveyed model that was left at the origin, or a vertex that was.
#pragma once

#include "base/list.h"
#include "scene/import/model.h"

// Names in `warnings` the parts that have a few triangles very far from all the rest. They are
// taken out of `world` if it would otherwise be over SCENE_MAX_EXTENT. Returns false when out of
// memory.
bool strays_remove(model *world, list *warnings);
