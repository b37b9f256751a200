// Finds the objects that are linked duplicates: the same meshes, in the same places below their
// nodes.
#pragma once

#include "scene/import/gltf/tree.h"

// Gives each marked object a shape, as yet empty. Only the first object with each shape keeps the
// `copies` of its visits, so only it is counted and built. Returns false when out of memory.
bool twins_share_shapes(tree *nodes, markings *marked);
