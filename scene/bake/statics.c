#include "scene/bake/statics.h"

#include <stdlib.h>
#include <string.h>

#include "collision/geometry/grid.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"

// A `box` collider is fitted to what lies this near its foot: a tree's trunk, and not its crown.
#define BOX_FIT_HEIGHT 3.0F

// Cells are about the size of a walker's cache, and grow only to keep the grid within bounds.
#define LEAST_CELL_SIZE 1.0F
enum { MOST_CELLS = 1 << 20, MOST_CELLS_A_SIDE = 1 << 14, SPARE_ENTRIES = 1 << 22 };

_Static_assert(3 * BVH_CLUSTER_SIZE <= 256, "a byte can number a cluster's corners");

typedef struct {
    list *obstacles;
    layer_mask layers;
    size_t done, total; // Triangles, of all layers.
} obstacle_sink;

// The upright box around what lies of these triangles within BOX_FIT_HEIGHT of their lowest point.
static bool fit_lower_part(const triangle *faces, size_t count, upright_box *box) {
    float top = 1e30F;
    for (size_t i = 0; i < 3 * count; i++)
        top = min_f(top, faces[i / 3].corner[i % 3].y + BOX_FIT_HEIGHT);
    // Clipping leaves a triangle at most four corners; the other half is the fit's scratch space.
    vec3 *points = calloc(8 * count + 1, sizeof *points);
    if (!points)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        vec3 a = faces[i / 3].corner[i % 3];
        vec3 b = faces[i / 3].corner[(i + 1) % 3];
        if (a.y <= top)
            points[kept++] = a;
        if ((a.y <= top) != (b.y <= top))
            points[kept++] = vec_lerp(a, b, (top - a.y) / (b.y - a.y));
    }
    *box = upright_fit(points, kept, points + 4 * count);
    free(points);
    return true;
}

// Gives bodies the box around a node's triangles. A node below step height has none: bodies walk
// over its own triangles.
static bool add_box(list *for_bodies, const triangle *faces, size_t count, float step) {
    static const unsigned SIDES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    upright_box box;
    if (!fit_lower_part(faces, count, &box))
        return false;
    bool ok = true;
    if (2 * box.half.y <= step) {
        for (size_t i = 0; ok && i < count; i++)
            ok = triangles_add(for_bodies, faces[i]);
        return ok;
    }
    for (int i = 0; ok && i < 12; i++) {
        const unsigned *side = SIDES[i / 2];
        ok = triangles_add(for_bodies, (triangle){{upright_corner(&box, side[0]),
                                                   upright_corner(&box, side[1 + i % 2]),
                                                   upright_corner(&box, side[2 + i % 2])}});
    }
    return ok;
}

// `layers` is indexed by layer_mask.
static bool sort_into_layers(const scene_description *description, const baked_scene *header,
                             list *layers) {
    for (size_t p = 0; p < description->part_count; p++) {
        const source_part *part = &description->parts[p];
        progress_report("gathering triangles", part->first_triangle,
                        description->geometry.triangle_count);
        if (part->collider == COLLIDER_NONE)
            continue;
        list *faces = &layers[part->collider == COLLIDER_BOX ? LAYER_FINE : LAYER_ALL];
        size_t first = faces->count;
        if (!triangles_add_run(faces, &description->geometry, part->first_triangle,
                               part->triangle_count, header->origin))
            return false;
        if (part->collider == COLLIDER_BOX && faces->count > first &&
            !add_box(&layers[LAYER_BODY], (triangle *)faces->items + first, faces->count - first,
                     header->walk.step))
            return false;
    }
    return true;
}

// Neighbours share most of their corners, and fitting a box sorts all that it is given. A repeat
// that slips through does no harm.
static size_t distinct_corners(const triangle *faces, size_t count, vec3 *points) {
    uint8_t last_with_hash[256] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        vec3 corner = faces[i / 3].corner[i % 3];
        uint32_t bits[3];
        memcpy(bits, &corner, sizeof bits);
        uint8_t *last = &last_with_hash[(bits[0] * 0x9E3779B1U + bits[1] * 0x85EBCA6BU +
                                         bits[2] * 0xC2B2AE35U) >>
                                        24];
        if (kept > 0 && vec_equal(points[*last], corner))
            continue;
        *last = (uint8_t)kept;
        points[kept++] = corner;
    }
    return kept;
}

static bool add_obstacle(branch tree, const triangle *faces, size_t count, void *context) {
    obstacle_sink *sink = context;
    vec3 points[3 * BVH_CLUSTER_SIZE];
    vec3 scratch[3 * BVH_CLUSTER_SIZE + 1];
    size_t point_count = distinct_corners(faces, count, points);
    upright_box box = upright_fit(points, point_count, scratch);
    float slack = 1e-4F + 1e-6F * (vec_length(tree.centre) + vec_length(tree.half));
    box.half = vec_add(box.half, (vec3){slack, slack, slack});
    sink->done += count;
    progress_report("indexing triangles", sink->done, sink->total);
    return list_push(sink->obstacles,
                     &(obstacle){.box = box, .tree = tree, .layers = sink->layers});
}

static bool grid_is_small_enough(const ground_grid *grid, const list *obstacles) {
    if (grid->columns > MOST_CELLS_A_SIDE || grid->rows > MOST_CELLS_A_SIDE ||
        (uint64_t)grid->columns * grid->rows > MOST_CELLS)
        return false;
    uint64_t entries = 0;
    for (size_t i = 0; i < obstacles->count; i++) {
        cell_span span =
            grid_span(grid, branch_extent(((const obstacle *)obstacles->items)[i].tree));
        entries += (uint64_t)(span.last_column - span.first_column + 1) *
                   (span.last_row - span.first_row + 1);
    }
    return entries <= SPARE_ENTRIES + 8 * obstacles->count;
}

static ground_grid choose_grid(const list *obstacles) {
    region extent = obstacles->count ? REGION_EMPTY : (region){{0, 0, 0}, {0, 0, 0}};
    for (size_t i = 0; i < obstacles->count; i++)
        extent = region_union(extent, branch_extent(((const obstacle *)obstacles->items)[i].tree));
    ground_grid grid = {
        .min_x = extent.low.x, .min_z = extent.low.z, .cell_size = LEAST_CELL_SIZE / 2};
    do {
        grid.cell_size *= 2;
        grid.columns = 1 + (uint32_t)((extent.high.x - extent.low.x) / grid.cell_size);
        grid.rows = 1 + (uint32_t)((extent.high.z - extent.low.z) / grid.cell_size);
    } while (!grid_is_small_enough(&grid, obstacles));
    return grid;
}

// Counts an obstacle in each of its cells or, given `lists`, writes it there from the back.
static void enter_in_cells(const ground_grid *grid, obstacle *obstacles, uint32_t number,
                           uint32_t *ends, uint32_t *lists) {
    cell_span span = grid_span(grid, branch_extent(obstacles[number].tree));
    obstacles[number].first_column = (uint16_t)span.first_column;
    obstacles[number].first_row = (uint16_t)span.first_row;
    for (uint32_t row = span.first_row; row <= span.last_row; row++) {
        for (uint32_t column = span.first_column; column <= span.last_column; column++) {
            uint32_t *end = &ends[row * grid->columns + column];
            if (lists)
                lists[--*end] = number;
            else
                ++*end;
        }
    }
}

static bool fill_grid(const ground_grid *grid, static_index *index) {
    size_t cells = (size_t)grid->columns * grid->rows;
    uint32_t *starts = list_add(&index->cell_starts, cells + 1);
    if (!starts)
        return false;
    for (uint32_t i = 0; i < index->obstacles.count; i++)
        enter_in_cells(grid, index->obstacles.items, i, starts, NULL);
    for (size_t cell = 1; cell <= cells; cell++)
        starts[cell] += starts[cell - 1];
    uint32_t *lists = list_add(&index->cell_lists, starts[cells]);
    for (uint32_t i = 0; lists && i < index->obstacles.count; i++)
        enter_in_cells(grid, index->obstacles.items, i, starts, lists);
    return lists;
}

static bool build_layers(list *layers, baked_scene *header, bvh_builder *builder, list *obstacles) {
    branch for_bodies[2];
    branch for_the_rest[2];
    unsigned body_count = 0;
    unsigned fine_count = 0;
    obstacle_sink sink = {.obstacles = obstacles};
    for (layer_mask mask = LAYER_BODY; mask <= LAYER_ALL; mask++)
        sink.total += layers[mask].count;
    progress_report("indexing triangles", 0, sink.total);
    for (layer_mask mask = LAYER_BODY; mask <= LAYER_ALL; mask++) {
        if (layers[mask].count == 0)
            continue;
        branch tree;
        sink.layers = mask;
        if (!bvh_build(builder, layers[mask].items, layers[mask].count, add_obstacle, &sink, &tree))
            return false;
        if (mask & LAYER_BODY)
            for_bodies[body_count++] = tree;
        if (mask & LAYER_FINE)
            for_the_rest[fine_count++] = tree;
    }
    return bvh_build_parent(builder, for_bodies, body_count, &header->body_root) &&
           bvh_build_parent(builder, for_the_rest, fine_count, &header->fine_root);
}

bool statics_bake(const scene_description *description, baked_scene *header, bvh_builder *builder,
                  static_index *index) {
    list layers[LAYER_ALL + 1] = {[LAYER_BODY] = LIST_OF(triangle),
                                  [LAYER_FINE] = LIST_OF(triangle),
                                  [LAYER_ALL] = LIST_OF(triangle)};
    bool ok = sort_into_layers(description, header, layers) &&
              build_layers(layers, header, builder, &index->obstacles);
    for (layer_mask mask = LAYER_BODY; mask <= LAYER_ALL; mask++)
        list_free(&layers[mask]);
    if (!ok)
        return false;
    header->grid = choose_grid(&index->obstacles);
    return fill_grid(&header->grid, index);
}
