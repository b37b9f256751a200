// Whether a point is shut in by the static scene. A mesh is hollow, so a body or an object can fit
// inside a pillar that has been put where it stood.
#pragma once

#include "collision/geometry/baked.h"

// Whether the point sees only the backs of faces. That is quick, and also true in a room that is
// modelled as the inside of a box.
bool enclosure_is_solid(const mesh_bvh *triangles, vec3 point);

// Whether a head could get from the point neither to a spawn nor 10 m away, with every door open.
// A space of over 500 cubic metres counts as open. If it is sealed, `extent` is set to its bounds.
bool enclosure_is_sealed(const baked_scene *baked, vec3 point, region *extent);

// Both, for an object: one in a closed cabinet is not buried, and nor is one in such a room.
bool enclosure_is_buried(const baked_scene *baked, vec3 point);
