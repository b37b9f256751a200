#include "scene/bake/statics.h"

#include <stdlib.h>
#include <string.h>

#include "collision/geometry/grid.h"
#include "scene/progress.h"

// A `box` collider is fitted to what lies this near its foot: a tree's trunk, and not its crown.
#define BOX_FIT_HEIGHT 3.0F

// Cells are about the size of a walker's cache, and grow only to keep the grid within bounds.
#define LEAST_CELL_SIZE 1.0F
enum { MOST_CELLS = 1 << 20, MOST_CELLS_A_SIDE = 1 << 14, SPARE_ENTRIES = 1 << 22 };

_Static_assert(3 * BVH_CLUSTER_SIZE <= 256, "a byte can number a cluster's corners");

_Static_assert((int)SCENE_MAX_LAYERS <= (int)BAKED_MAX_LAYERS, "a set has a bit for each layer");
_Static_assert(1 + SCENE_MAX_LAYERS + SCENE_MAX_INTERSECTIONS == BAKED_LAYER_NUMBERS,
               "each has a number");

typedef struct {
    list solid[FILTER_ALL + 1]; // By filter_mask.
    list climbable;
} layer_triangles;

typedef struct {
    list *obstacles;
    filter_mask filters;
    uint32_t layer;
    size_t done, total; // Triangles, of all filters and layers.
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

static bool sort_triangles(const scene_description *description, const baked_scene *header,
                           layer_triangles *layers) {
    for (size_t p = 0; p < description->part_count; p++) {
        const source_part *part = &description->parts[p];
        progress_report("gathering triangles", part->first_triangle,
                        description->geometry.triangle_count);
        if (part->climb &&
            !triangles_add_run(&layers[part->layer].climbable, &description->geometry,
                               part->first_triangle, part->triangle_count, header->origin))
            return false;
        if (part->collider == COLLIDER_NONE)
            continue;
        list *filters = layers[part->layer].solid;
        list *faces = &filters[part->collider == COLLIDER_BOX ? FILTER_FINE : FILTER_ALL];
        size_t first = faces->count;
        if (!triangles_add_run(faces, &description->geometry, part->first_triangle,
                               part->triangle_count, header->origin))
            return false;
        if (part->collider == COLLIDER_BOX && faces->count > first &&
            !add_box(&filters[FILTER_BODY], (triangle *)faces->items + first, faces->count - first,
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
    return list_push(sink->obstacles, &(obstacle){.box = box,
                                                  .tree = tree,
                                                  .filters = (uint16_t)sink->filters,
                                                  .layer = (uint16_t)sink->layer});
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

static bool build_layer(layer_triangles *faces, bvh_builder *builder, obstacle_sink *sink,
                        baked_layer *layer) {
    branch parts[STATIC_TREES][2];
    unsigned counts[STATIC_TREES] = {0};
    for (filter_mask mask = FILTER_BODY; mask <= FILTER_ALL; mask++) {
        list *solid = &faces->solid[mask];
        if (solid->count == 0)
            continue;
        branch tree;
        sink->filters = mask;
        if (!bvh_build(builder, solid->items, solid->count, add_obstacle, sink, &tree))
            return false;
        if (mask & FILTER_BODY)
            parts[TREE_BODY][counts[TREE_BODY]++] = tree;
        if (mask & FILTER_FINE)
            parts[TREE_FINE][counts[TREE_FINE]++] = tree;
    }
    counts[TREE_CLIMB] = faces->climbable.count > 0;
    if (counts[TREE_CLIMB] && !bvh_build(builder, faces->climbable.items, faces->climbable.count,
                                         NULL, NULL, parts[TREE_CLIMB]))
        return false;
    for (static_tree tree = TREE_BODY; tree < STATIC_TREES; tree++) {
        if (counts[tree] &&
            !bvh_build_union(builder, parts[tree], counts[tree], &layer->trees[tree]))
            return false;
        layer->filled |= (uint32_t)(counts[tree] > 0) << tree;
    }
    return true;
}

static bool build_root(static_index *index, static_tree tree, bvh_builder *builder) {
    branch parts[BAKED_LAYER_NUMBERS];
    unsigned count = 0;
    const baked_layer *layers = index->layers.items;
    for (size_t i = 0; i < index->layers.count; i++)
        if (layers[i].filled >> tree & 1)
            parts[count++] = layers[i].trees[tree];
    if (count == 0 && tree == TREE_CLIMB)
        return true;
    branch whole = {0};
    index->root_counts[tree] = 1;
    return (count == 0 || bvh_build_union(builder, parts, count, &whole)) &&
           bvh_build_parent(builder, &whole, count > 0, &index->roots[tree]);
}

static bool build_trees(layer_triangles *faces, bvh_builder *builder, static_index *index) {
    obstacle_sink sink = {.obstacles = &index->obstacles};
    bool has_boxes = false;
    for (size_t i = 0; i < index->layers.count; i++) {
        for (filter_mask mask = FILTER_BODY; mask <= FILTER_ALL; mask++)
            sink.total += faces[i].solid[mask].count;
        has_boxes |= faces[i].solid[FILTER_FINE].count > 0;
    }
    progress_report("indexing triangles", 0, sink.total);
    for (; sink.layer < index->layers.count; sink.layer++)
        if (!build_layer(&faces[sink.layer], builder, &sink,
                         (baked_layer *)index->layers.items + sink.layer))
            return false;
    if (!build_root(index, TREE_BODY, builder) || !build_root(index, TREE_CLIMB, builder))
        return false;
    // One root for both tells a step that heads and bodies meet the same triangles. With no layers
    // that comes about by itself, but for a scene of one packet, whose fingerprint has two roots.
    index->roots[TREE_FINE] = index->roots[TREE_BODY];
    index->root_counts[TREE_FINE] = 1;
    return (!has_boxes && index->layers.count > 1) || build_root(index, TREE_FINE, builder);
}

bool statics_bake(const scene_description *description, baked_scene *header, bvh_builder *builder,
                  static_index *index) {
    layer_triangles faces[BAKED_LAYER_NUMBERS] = {0};
    size_t intersections = description->intersections.count;
    size_t count =
        1 + (intersections ? SCENE_MAX_LAYERS + intersections : description->layers.count);
    for (size_t i = 0; i < count; i++) {
        faces[i].climbable = LIST_OF(triangle);
        for (filter_mask mask = FILTER_BODY; mask <= FILTER_ALL; mask++)
            faces[i].solid[mask] = LIST_OF(triangle);
    }
    bool ok = list_add(&index->layers, count) && sort_triangles(description, header, faces) &&
              build_trees(faces, builder, index);
    for (size_t i = 0; i < count; i++) {
        list_free(&faces[i].climbable);
        for (filter_mask mask = FILTER_BODY; mask <= FILTER_ALL; mask++)
            list_free(&faces[i].solid[mask]);
    }
    if (!ok)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ((baked_layer *)index->layers.items)[i].set = description_layers_of(description, i);
    header->body_root = index->roots[TREE_BODY];
    header->fine_root = index->roots[TREE_FINE];
    header->grid = choose_grid(&index->obstacles);
    return fill_grid(&header->grid, index);
}
