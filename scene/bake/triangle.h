// Loose triangles in single precision, as the baker works on them.
#pragma once

#include "base/list.h"
#include "collision/geometry/packet.h"
#include "scene/description.h"

// Appends to a list of triangles, unless this one has no area and so is no surface. Returns false
// when out of memory.
bool triangles_add(list *faces, triangle face);

// The same for a run of a mesh's triangles, taken relative to `origin`.
bool triangles_add_run(list *faces, const source_mesh *mesh, size_t first, size_t count,
                       const double origin[3]);
