// BUMP's six segments with and without the grid and the boxes, as a scene grows a hundredfold.
#include <string.h>

#include "collision/walk/bump.h"
#include "tests/audit/must.h"
#include "tests/bench/bench.h"
#include "tests/bench/route_set.h"
#include "tests/bench/table.h"
#include "tests/bench/timing.h"

#define SCENE "recast_dungeon"
#define TILE 120.0 // Metres: wider than it.

enum { PLACES = 100 };

typedef enum { NEITHER, BOXES, GRID, BOTH, CACHED, FILTERS } filter;

typedef struct {
    const baked_scene *baked;
    const vec3 *places;
    filter how;
    grid_cache cache;
    list tops; // Of box_node.
    size_t listed;
    double distances; // Summed, to show that every filter finds the same.
} prober;

static void list_branch(prober *own, branch tree) {
    if (own->listed % PACKET_SIZE == 0)
        node_clear(must(list_add(&own->tops, 1)));
    node_set((box_node *)own->tops.items + own->tops.count - 1, own->listed++ % PACKET_SIZE, tree);
}

// Lists each packet under a box that rejects nothing.
static void list_unboxed(prober *own, branch tree) {
    if (tree.child & CHILD_PACKET) {
        list_branch(own, (branch){.half = {1e6F, 1e6F, 1e6F}, .child = tree.child});
        return;
    }
    const box_node *node = (const box_node *)baked_at(own->baked, own->baked->nodes) + tree.child;
    for (unsigned lane = 0; lane < PACKET_SIZE && node->half[0][lane] >= 0; lane++)
        list_unboxed(own, node_branch(node, lane));
}

static void list_cells(prober *own, region space) {
    const baked_scene *baked = own->baked;
    const obstacle *obstacles = baked_at(baked, baked->obstacles);
    const uint32_t *starts = baked_at(baked, baked->cell_starts);
    const uint32_t *lists = baked_at(baked, baked->cell_lists);
    cell_span span = grid_span(&baked->grid, space);
    for (uint32_t row = span.first_row; row <= span.last_row; row++) {
        for (uint32_t column = span.first_column; column <= span.last_column; column++) {
            uint32_t cell = row * baked->grid.columns + column;
            for (uint32_t i = starts[cell]; i < starts[cell + 1]; i++)
                if (grid_is_first_cell(&obstacles[lists[i]], span, column, row))
                    list_unboxed(own, obstacles[lists[i]].tree);
        }
    }
}

static mesh_bvh filtered(prober *own, region space) {
    const obstacle *obstacles = baked_at(own->baked, own->baked->obstacles);
    if (own->how >= BOTH) {
        own->cache.filled &= own->how == CACHED;
        return grid_query(own->baked, FILTER_BODY, space, &own->cache);
    }
    if (own->how != NEITHER)
        own->listed = own->tops.count = 0;
    if (own->how == GRID)
        list_cells(own, space);
    for (size_t i = 0; own->how == BOXES && i < own->baked->obstacles.count; i++)
        if (upright_overlaps(&obstacles[i].box, space))
            list_branch(own, obstacles[i].tree);
    mesh_bvh near = baked_statics(own->baked, FILTER_BODY);
    near.tops = own->tops.items;
    near.top_count = (uint32_t)own->tops.count;
    return near;
}

static void probe_all(void *context) {
    prober *own = context;
    const walk_settings *walk = &own->baked->walk;
    vec3 half = {walk->bump_width / 2, walk->bump_height / 2, walk->bump_length / 2};
    own->distances = 0;
    for (const vec3 *at = own->places; at < own->places + PLACES; at++) {
        query_set near;
        query_set_start(&near, &(collision_world){.baked = own->baked},
                        filtered(own, (region){vec_sub(*at, half), vec_add(*at, half)}));
        bump_result bump = {0};
        bump_cast_level(&bump, &near, walk, *at, (vec3){0, 0, -1});
        bump_cast_upright(&bump, &near, walk, *at);
        for (int segment = 0; segment < BUMP_SEGMENTS; segment++)
            own->distances += bump.hits[segment].hit.distance;
    }
}

// Repeats the static geometry, in rows of ten.
static void tile(scene_description *description, size_t copies) {
    source_mesh *mesh = &description->geometry;
    mesh->vertices =
        must(reallocarray(mesh->vertices, copies, mesh->vertex_count * sizeof *mesh->vertices));
    mesh->triangles =
        must(reallocarray(mesh->triangles, copies, mesh->triangle_count * sizeof *mesh->triangles));
    for (size_t copy = 1; copy < copies; copy++) {
        size_t row = copy / 10;
        double shift[3] = {TILE * (double)(copy % 10), 0, TILE * (double)row};
        for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
            mesh->vertices[copy * mesh->vertex_count + i / 3][i % 3] =
                mesh->vertices[i / 3][i % 3] + shift[i % 3];
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
            mesh->triangles[copy * mesh->triangle_count + i / 3][i % 3] =
                mesh->triangles[i / 3][i % 3] + (uint32_t)(copy * mesh->vertex_count);
    }
    mesh->vertex_count *= copies;
    mesh->triangle_count *= copies;
    description->part_count = 1;
    description->parts[0] = (source_part){.triangle_count = mesh->triangle_count};
}

// Where the middle of a body is at each step of a run along a route.
static void find_places(const route_set *routes, const baked_scene *baked, vec3 places[PLACES]) {
    const vec3 *corner = routes->routes[0].items;
    const vec3 *last = corner + routes->routes[0].count - 1;
    vec3 shift = baked_from_world(baked, routes->audited.baked->origin);
    vec3 feet = *corner;
    for (int i = 0; i < PLACES; i++) {
        corner += corner < last && vec_distance(feet, *corner) < 0.01F;
        feet = vec_add(feet, vec_limit(vec_sub(*corner, feet), baked->walk.speed * STEP_SECONDS));
        places[i] = vec_raise(vec_add(feet, shift), WALKER_HEIGHT / 2);
    }
}

static bool race_filters(const bench *bench, const route_set *routes, const scene *grown,
                         const table *table, failure *error) {
    vec3 places[PLACES];
    find_places(routes, grown->baked, places);
    prober *probers = must(calloc(FILTERS, sizeof *probers));
    timed_case cases[FILTERS];
    for (filter how = NEITHER; how < FILTERS; how++) {
        probers[how] = (prober){grown->baked, places, how, .tops = LIST_OF(box_node)};
        cases[how] = (timed_case){NULL, probe_all, &probers[how]};
    }
    list_unboxed(&probers[NEITHER], (branch){.child = grown->baked->body_root});
    double times[FILTERS];
    time_in_turns(cases, FILTERS, bench->repeats, times);
    bool same = true;
    for (filter how = NEITHER; how < FILTERS; how++) {
        times[how] /= PLACES;
        same &= probers[how].distances == probers[NEITHER].distances;
        list_free(&probers[how].tops);
    }
    free(probers);
    char name[32];
    snprintf(name, sizeof name, "%zu", grown->summary.triangles);
    table_row(table, name, times);
    return same || failure_set(error, "the filters disagree on what the segments meet");
}

static bool race_size(const bench *bench, const route_set *routes, const json_t *entry,
                      size_t copies, const table *table, failure *error) {
    scene_description description;
    if (!route_set_import(bench->data, entry, &description, error))
        return false;
    tile(&description, copies);
    scene *grown = scene_bake(&description, error);
    if (!grown)
        return false;
    bool agreed = race_filters(bench, routes, grown, table, error);
    scene_free(grown);
    return agreed;
}

bool bench_growth(const bench *bench, failure *error) {
    static const char *const COLUMNS[] = {"Triangles", "Neither",      "Boxes only", "Grid only",
                                          "Both",      "Both, cached", NULL};
    json_t *entries = route_set_entries(bench->data, SCENE, error);
    const json_t *entry = json_array_get(entries, 0);
    route_set routes;
    bool going = entries && route_set_open(&routes, bench->data, entry, error);
    if (going) {
        table table = table_begin(bench->tables, "BUMP's six segments", COLUMNS);
        for (size_t copies = 1; going && copies <= 100; copies *= 10)
            going = race_size(bench, &routes, entry, copies, &table, error);
        route_set_close(&routes);
    }
    json_decref(entries);
    return going;
}
