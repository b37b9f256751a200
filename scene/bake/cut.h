// Cuts a baked scene into the parts that clients download (collision/geometry/part.h).
//
// The cuts follow the trees, which split by place and by size, so a part is a few thousand
// neighbouring triangles whatever the scene's shape. The first part has what is nearest to the
// spawns, and is all of a small scene.
#pragma once

#include "base/buffer.h"
#include "collision/geometry/part.h"
#include "scene/scene.h"

// Is given each part but the first, and writes its name over its first PART_NAME_BYTES.
typedef void part_listener(uint8_t *bytes, size_t size, void *context);

// The caller frees `first`, which has `failed` if memory ran out.
void cut_scene(const scene *scene, part_listener *listen, void *context, byte_buffer *first);
