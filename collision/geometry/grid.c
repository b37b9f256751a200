#include "collision/geometry/grid.h"

// A cache covers this much more than was asked for: some twenty steps at a walk.
#define CACHE_MARGIN 0.4F

// Past this many list entries, reading the cells would cost more than the cache could save.
enum { MOST_ENTRIES = 2048 };

static uint32_t cell_of(float offset, float size, uint32_t count) {
    return (uint32_t)clamp_f(offset / size, 0, (float)(count - 1));
}

cell_span grid_span(const ground_grid *grid, region space) {
    return (cell_span){cell_of(space.low.x - grid->min_x, grid->cell_size, grid->columns),
                       cell_of(space.high.x - grid->min_x, grid->cell_size, grid->columns),
                       cell_of(space.low.z - grid->min_z, grid->cell_size, grid->rows),
                       cell_of(space.high.z - grid->min_z, grid->cell_size, grid->rows)};
}

#ifdef __wasm__

// The browser's parts are its partition, and their trees serve every query.
void grid_fill(const baked_scene *baked, filter_mask filter, region space, uint32_t most_entries,
               grid_cache *cache) {}

mesh_bvh grid_bvh(const baked_scene *baked, filter_mask filter, const grid_cache *cache) {
    return baked_statics(baked, filter);
}

#else

static bool cache_add(grid_cache *cache, branch tree) {
    if (cache->count == GRID_CACHE_NODES * PACKET_SIZE)
        return false;
    nodes_append(cache->tops, cache->count++, tree);
    return true;
}

static bool cache_fill(const baked_scene *baked, filter_mask filter, uint32_t most_entries,
                       grid_cache *cache) {
    const obstacle *obstacles = baked_at(baked, baked->obstacles);
    const uint32_t *starts = baked_at(baked, baked->cell_starts);
    const uint32_t *lists = baked_at(baked, baked->cell_lists);
    cell_span span = grid_span(&baked->grid, cache->covered);
    uint32_t entries = 0;
    cache->count = 0;
    for (uint32_t row = span.first_row; row <= span.last_row; row++) {
        for (uint32_t column = span.first_column; column <= span.last_column; column++) {
            uint32_t cell = row * baked->grid.columns + column;
            entries += 1 + starts[cell + 1] - starts[cell];
            if (entries > most_entries)
                return false;
            for (uint32_t i = starts[cell]; i < starts[cell + 1]; i++) {
                const obstacle *listed = &obstacles[lists[i]];
                if (grid_is_first_cell(listed, span, column, row) &&
                    obstacle_meets(baked, listed, filter) &&
                    upright_overlaps(&listed->box, cache->covered) &&
                    !cache_add(cache, listed->tree))
                    return false;
            }
        }
    }
    return true;
}

void grid_fill(const baked_scene *baked, filter_mask filter, region space, uint32_t most_entries,
               grid_cache *cache) {
    cache->covered = space;
    cache->filled = true;
    cache->overflowed = !cache_fill(baked, filter, most_entries, cache);
}

mesh_bvh grid_bvh(const baked_scene *baked, filter_mask filter, const grid_cache *cache) {
    mesh_bvh near = baked_statics(baked, filter);
    if (!cache->overflowed) {
        near.tops = cache->tops;
        near.top_count = (cache->count + PACKET_SIZE - 1) / PACKET_SIZE;
    }
    return near;
}

#endif

mesh_bvh grid_query(const baked_scene *baked, filter_mask filter, region space, grid_cache *cache) {
    if (!cache->filled || !region_contains(cache->covered, space))
        grid_fill(baked, filter, region_around(space.low, space.high, CACHE_MARGIN), MOST_ENTRIES,
                  cache);
    return grid_bvh(baked, filter, cache);
}
