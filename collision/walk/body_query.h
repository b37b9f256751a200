// What is near a body. The grid and the upright boxes give the obstacles, and two patches of their
// triangles serve until it has walked on.
#pragma once

#include "collision/geometry/assembly.h"
#include "collision/geometry/patch.h"

// Never changes a result. All zero is empty.
typedef struct {
    vec3 filled_at;
    grid_cache obstacles;
    patch trunk;       // From the knee to the crown: on open ground, nothing.
    patch column;      // Along the upright segments, and as wide as the footprint.
    capsule clearance; // Upright, and clear of the trunk patch's triangles, as on a slope.
} body_cache;

typedef struct {
    body_cache *cache;
    capsule body;    // Where it is, for when the patches are filled.
    query_set solid; // The doors, and the triangles of the last patch that was asked for.
} body_query;

// Fills both patches around the body, with `reach` in the one that is `wanted`.
void body_query_refill(body_query *query, const patch *wanted, region reach);

// Measures the clearance again, if the body has moved far enough for that to be worth it.
void body_query_measure(body_query *query);

// Whether nothing static is within `radius` of the box `core`, which the trunk's patch covers so.
static inline bool body_query_is_clear(const body_cache *cache, region core, float radius) {
    if (cache->trunk.count == 0)
        return true;
    vec3 beyond =
        vec_max(vec_sub(cache->clearance.a, core.low), vec_sub(core.high, cache->clearance.b));
    beyond.y = max_f(beyond.y, 0);
    float spare = cache->clearance.radius - radius;
    return spare > 0 && vec_length2(beyond) < spare * spare;
}

static inline const query_set *body_query_through(body_query *query, const patch *part) {
    if (!patch_fits(part))
        query->solid.statics =
            grid_bvh(query->solid.collision.baked, FILTER_BODY, &query->cache->obstacles);
    patch_apply(part, &query->solid.statics);
    return &query->solid;
}

// Both give all that is solid within `radius` of the box `core`, valid until the next call.
FORCED_INLINE_IF_NATIVE const query_set *body_query_trunk(body_query *query, region core,
                                                          float radius) {
    const body_cache *cache = query->cache;
    if (!region_contains(cache->trunk.covered, region_grown(core, radius)))
        body_query_refill(query, &cache->trunk, region_grown(core, radius));
    if (!body_query_is_clear(cache, core, radius)) {
        body_query_measure(query);
        if (!body_query_is_clear(cache, core, radius))
            return body_query_through(query, &cache->trunk);
    }
    query->solid.statics.top_count = 0;
    return &query->solid;
}

static inline const query_set *body_query_column(body_query *query, region core, float radius) {
    if (!region_contains(query->cache->column.covered, region_grown(core, radius)))
        body_query_refill(query, &query->cache->column, region_grown(core, radius));
    return body_query_through(query, &query->cache->column);
}
