// What is near a body. The grid and the upright boxes give the obstacles, and two patches of their
// triangles serve until it has walked on.
#pragma once

#include "collision/geometry/collision_world.h"
#include "collision/geometry/patch.h"

// Never changes a result. All zero is empty.
typedef struct {
    vec3 filled_at;
    grid_cache obstacles;
    patch trunk;      // From the knee to the crown: on open ground, nothing.
    patch column;     // Along the upright segments, and as wide as the footprint.
    capsule clearing; // Upright, and clear of the trunk patch's triangles, as on a slope.
} nearby_cache;

typedef struct {
    nearby_cache *cache;
    capsule body;    // Where it is, for when the patches are filled.
    query_set solid; // The doors, and the triangles of the last patch that was asked for.
} nearby;

// Fills both patches around the body, with `reach` in the one that is `wanted`.
void nearby_refill(nearby *near, const patch *wanted, region reach);

// Measures the clearing again, if the body has moved far enough for that to be worth it.
void nearby_measure(nearby *near);

// Whether nothing static is within `radius` of the box `core`, which the trunk's patch covers so.
static inline bool nearby_is_clear(const nearby_cache *cache, region core, float radius) {
    if (cache->trunk.count == 0)
        return true;
    vec3 beyond =
        vec_max(vec_sub(cache->clearing.a, core.low), vec_sub(core.high, cache->clearing.b));
    beyond.y = max_f(beyond.y, 0);
    float room = cache->clearing.radius - radius;
    return room > 0 && vec_length2(beyond) < room * room;
}

static inline const query_set *nearby_through(nearby *near, const patch *part) {
    if (!patch_fits(part))
        near->solid.statics =
            grid_surface(near->solid.all.baked, LAYER_BODY, &near->cache->obstacles);
    patch_apply(part, &near->solid.statics);
    return &near->solid;
}

// Both give all that is solid within `radius` of the box `core`, valid until the next call.
static inline __attribute__((always_inline)) const query_set *
nearby_trunk(nearby *near, region core, float radius) {
    const nearby_cache *cache = near->cache;
    if (!region_contains(cache->trunk.covered, region_grown(core, radius)))
        nearby_refill(near, &cache->trunk, region_grown(core, radius));
    if (!nearby_is_clear(cache, core, radius)) {
        nearby_measure(near);
        if (!nearby_is_clear(cache, core, radius))
            return nearby_through(near, &cache->trunk);
    }
    near->solid.statics.top_count = 0;
    return &near->solid;
}

static inline const query_set *nearby_column(nearby *near, region core, float radius) {
    if (!region_contains(near->cache->column.covered, region_grown(core, radius)))
        nearby_refill(near, &near->cache->column, region_grown(core, radius));
    return nearby_through(near, &near->cache->column);
}
