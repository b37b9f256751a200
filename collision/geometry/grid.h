// Partition filtering: the ground grid gives the obstacles near a place, their upright boxes reject
// most, and the rest are cached until the mover leaves the cached region.
#pragma once

#include "collision/geometry/baked.h"

enum { GRID_CACHE_NODES = 12 };

// Never changes a result, so it need not be saved or sent. All zero is an empty cache.
typedef struct {
    region covered;
    bool filled;
    bool overflowed; // Too many obstacles for a list: the tree over all of them is quicker.
    uint32_t count;
    box_node tops[GRID_CACHE_NODES];
} grid_cache;

// The cells that a region touches, inclusive, clamped to the grid.
typedef struct {
    uint32_t first_column, last_column, first_row, last_row;
} cell_span;

cell_span grid_span(const ground_grid *grid, region space);

// An obstacle is taken once: in the first cell that it shares with the span.
static inline bool grid_is_first_cell(const obstacle *listed, cell_span span, uint32_t column,
                                      uint32_t row) {
    return (column == span.first_column || column == listed->first_column) &&
           (row == span.first_row || row == listed->first_row);
}

// A surface with at least the static triangles of `filter` in `space`. A cache serves one scene and
// one filter, and the surface is valid until its next query.
mesh_bvh grid_query(const baked_scene *baked, filter_mask filter, region space, grid_cache *cache);

// The two halves of a query, for a caller that chooses the cached region itself. The tree is used
// where the cells have over `most_entries` in their lists.
void grid_fill(const baked_scene *baked, filter_mask filter, region space, uint32_t most_entries,
               grid_cache *cache);
mesh_bvh grid_bvh(const baked_scene *baked, filter_mask filter, const grid_cache *cache);
