// Thins out a dense object mesh. A scan has triangles far smaller than a fingertip can tell apart,
// and a query costs by the triangle.
#pragma once

#include "scene/bake/triangle.h"

// Replaces the triangles with fewer, if it finds a mesh that is measured to lie within
// OBJECT_MESH_ERROR of them, both ways. Returns false when out of memory.
bool reduce_triangles(list *faces);
