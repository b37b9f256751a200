// What is near a body. The grid and the upright boxes give the obstacles, and two patches of their
// triangles serve until it has walked on.
#pragma once

#include "collision/patch.h"
#include "collision/vicinity.h"

// Never changes a result. All zero is empty.
typedef struct {
    vec3 filled_at;
    grid_cache obstacles;
    patch trunk;  // From the knee to the crown: on open ground, nothing.
    patch column; // Along the upright segments, and as wide as the footprint.
} nearby_cache;

typedef struct {
    nearby_cache *cache;
    capsule body;   // Where it is, for when the patches are filled.
    vicinity solid; // The doors, and the triangles of the last patch that was asked for.
} nearby;

// Fills both patches around the body, with `reach` in the one that is `wanted`.
void nearby_refill(nearby *near, const patch *wanted, region reach);

// All that is solid within `reach`, through one of the cache's patches. Valid until the next call.
static inline const vicinity *nearby_within(nearby *near, const patch *part, region reach) {
    if (!region_contains(part->covered, reach))
        nearby_refill(near, part, reach);
    if (!patch_fits(part))
        near->solid.statics =
            grid_surface(near->solid.all.baked, LAYER_BODY, &near->cache->obstacles);
    patch_apply(part, &near->solid.statics);
    return &near->solid;
}
