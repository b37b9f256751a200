#include "collision/walk/body_query.h"

// A patch is this much larger than the body needs. Up and down, it has to stay off the ground.
#define MARGIN ((vec3){0.35F, 0.12F, 0.35F})

// Up to this share of the margin is moved from behind a body to ahead of it.
#define LEAD 0.85F

// A clearance is measured at most once in this distance, and kept this far short of what it found.
#define MEASURE_EVERY 0.07F
#define CLEARANCE_SLACK 0.01F

// Among more packets than this a clearance is small, and slow to measure.
enum { MOST_MEASURED = 32 };

// The obstacles are read only to fill the patches, so past this many the tree is the quicker.
enum { MOST_ENTRIES = 160 };

static region grown(region space, vec3 lead) {
    return (region){vec_add(vec_sub(space.low, MARGIN), lead),
                    vec_add(vec_add(space.high, MARGIN), lead)};
}

// Toward where the body has gone since the last patch was filled.
static vec3 lead_from(vec3 last, vec3 now) {
    vec3 way = vec_level(vec_sub(now, last));
    float longer = max_f(max_f(abs_f(way.x), abs_f(way.z)), MARGIN.x);
    return vec_scale(way, LEAD * MARGIN.x / longer);
}

void body_query_refill(body_query *query, const patch *wanted, region reach) {
    body_cache *cache = query->cache;
    const baked_scene *baked = query->solid.collision.baked;
    const walk_settings *walk = &baked->walk;
    float side = max_f(walk->radius, max_f(walk->bump_width, walk->bump_length) / 2);
    float toes = walk->radius * FOOTPRINT_SHARE;
    vec3 chest = {side, walk->radius, side};
    vec3 stem = {toes, walk->bump_height / 2, toes};
    region trunk = {vec_sub(query->body.a, chest), vec_add(query->body.b, chest)};
    region column = {vec_sub(query->body.a, stem), vec_add(query->body.b, stem)};
    region *asked = wanted == &cache->trunk ? &trunk : &column;
    *asked = region_union(*asked, reach);

    vec3 lead = lead_from(cache->filled_at, query->body.a);
    cache->filled_at = query->body.a;
    trunk = grown(trunk, lead);
    column = grown(column, lead);
    grid_fill(baked, FILTER_BODY, region_union(trunk, column), MOST_ENTRIES, &cache->obstacles);
    mesh_bvh obstacles = grid_bvh(baked, FILTER_BODY, &cache->obstacles);
    patch_fill(&cache->trunk, &obstacles, trunk);
    patch_fill(&cache->column, &obstacles, column);
    cache->clearance.radius = 0;
}

void body_query_measure(body_query *query) {
    capsule *clearance = &query->cache->clearance;
    float moved2 = vec_length2(vec_sub(query->body.a, clearance->a));
    if (query->cache->trunk.count > MOST_MEASURED ||
        (clearance->radius > 0 && moved2 < MEASURE_EVERY * MEASURE_EVERY))
        return;
    *clearance = (capsule){query->body.a, query->body.b, query->body.radius + MARGIN.x};
    clearance->radius =
        bvh_clearance(&body_query_through(query, &query->cache->trunk)->statics, clearance);
    clearance->radius = max_f(clearance->radius - CLEARANCE_SLACK, 1e-9F);
}
