// Splits a polygon into triangles that cover it and nothing else.
#pragma once

#include "scene/description.h"

// Splitting a concave polygon can take time that grows with the square of its corners.
enum { POLYGON_MAX_CORNERS = 16384 };

// Appends `count` - 2 triangles to `mesh`, which has space for them, wound like the polygon whose
// 3 or more `corners` index its vertices. The polygon may be concave, not quite flat, or joined to
// its holes by doubled edges. One that crosses itself has no right answer, but still gets its
// triangles. Returns false when out of memory.
bool polygon_triangulate(source_mesh *mesh, const uint32_t *corners, size_t count);
