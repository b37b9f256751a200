// Tells a sky sphere, dome or box from the place that it surrounds.
#pragma once

#include "collision/geometry/upright.h"
#include "scene/description.h"

// Sets `inner` to the bounds, relative to `origin`, of all of the mesh but its sky. With no sky
// that is `whole`. No size is assumed, since the units may be wrong. Returns false when out of
// memory.
bool sky_find_inner(const source_mesh *mesh, const double origin[3], region whole, region *inner);
