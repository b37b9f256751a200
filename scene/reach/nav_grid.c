#include "scene/reach/nav_grid.h"

#include "scene/reach/faces.h"

// Feet in one cell count as one place within this height. It is well under a step, or the brink of
// a ledge would be taken for the floor below, and the drop for a way back.
#define SAME_FOOTING 0.12F

// Two places this close in height cannot be over one another.
#define SAME_FLOOR 0.7F

typedef struct {
    uint32_t child[4]; // 0 for none, since the root is nobody's child.
    uint32_t first;    // Place.
} atlas_node;

atlas atlas_create(const baked_scene *baked, float cell_size, size_t limit) {
    region extent = faces_extent(baked);
    if (extent.low.x > extent.high.x)
        extent = (region){{0, 0, 0}, {0, 0, 0}};
    // Feet can be a little beyond an edge.
    extent = region_around(extent.low, extent.high, baked->walk.radius + cell_size);
    atlas chart = {.baked = baked,
                   .min_x = extent.low.x,
                   .min_z = extent.low.z,
                   .cell_size = cell_size,
                   .limit = limit,
                   .places = LIST_OF(place),
                   .nodes = LIST_OF(atlas_node)};
    vec3 size = vec_sub(extent.high, extent.low);
    while ((float)(1U << chart.order) * cell_size < max_f(size.x, size.z))
        chart.order++;
    chart.failed = !list_add(&chart.nodes, 1);
    return chart;
}

void atlas_free(atlas *chart) {
    list_free(&chart->places);
    list_free(&chart->nodes);
}

square atlas_cell(const atlas *chart, vec3 point) {
    float last = (float)((1U << chart->order) - 1);
    return (square){(uint32_t)clamp_f((point.x - chart->min_x) / chart->cell_size, 0, last),
                    (uint32_t)clamp_f((point.z - chart->min_z) / chart->cell_size, 0, last), 0};
}

static float side_of(const atlas *chart, square at) {
    return (float)(1U << at.order) * chart->cell_size;
}

region atlas_extent(const atlas *chart, square at) {
    vec3 low = {chart->min_x + (float)at.column * chart->cell_size, 0,
                chart->min_z + (float)at.row * chart->cell_size};
    return (region){low, vec_mad(low, (vec3){1, 0, 1}, side_of(chart, at))};
}

vec3 atlas_middle(const atlas *chart, square at) {
    region extent = atlas_extent(chart, at);
    return vec_lerp(extent.low, extent.high, 0.5F);
}

float atlas_area(const atlas *chart, square at) {
    return side_of(chart, at) * side_of(chart, at);
}

// Which child of order `order` leads toward a square.
static unsigned quarter(square toward, uint32_t order) {
    return (toward.column >> order & 1) | (toward.row >> order & 1) << 1;
}

atlas_cursor atlas_over(const atlas *chart, square within) {
    const atlas_node *root = chart->nodes.items;
    return root ? (atlas_cursor){within, 0, chart->order, root->first}
                : (atlas_cursor){.within = within};
}

uint32_t atlas_next(const atlas *chart, atlas_cursor *cursor) {
    const atlas_node *nodes = chart->nodes.items;
    while (!cursor->id && cursor->order > cursor->within.order) {
        cursor->node = nodes[cursor->node].child[quarter(cursor->within, --cursor->order)];
        if (cursor->node)
            cursor->id = nodes[cursor->node].first;
        else
            cursor->order = 0;
    }
    uint32_t id = cursor->id;
    if (id)
        cursor->id = atlas_place(chart, id)->next;
    return id;
}

uint32_t atlas_between(const atlas *chart, square within, vec3 point, float low, float high) {
    atlas_cursor cursor = atlas_over(chart, within);
    for (uint32_t id; (id = atlas_next(chart, &cursor));) {
        float above = incline_height(atlas_place(chart, id)->ground, point) - point.y;
        if (above >= low && above <= high)
            return id;
    }
    return 0;
}

uint32_t atlas_find(const atlas *chart, vec3 feet) {
    atlas_cursor cursor = atlas_over(chart, atlas_cell(chart, feet));
    for (uint32_t id; (id = atlas_next(chart, &cursor));) {
        const place *here = atlas_place(chart, id);
        float roughness = here->at.order ? open_roughness(chart->baked) : 0;
        if (abs_f(feet.y - incline_height(here->ground, feet)) <= SAME_FOOTING + roughness)
            return id;
    }
    return 0;
}

static place place_around(const atlas *chart, vec3 feet) {
    place found = {.at = atlas_cell(chart, feet), .ground = {.point = feet}};
    incline ground;
    if (!open_incline(chart->baked, feet, &ground))
        return found;
    for (uint32_t order = 1; order <= chart->order; order++) {
        square wider = {found.at.column >> order << order, found.at.row >> order << order, order};
        if (!open_throughout(chart->baked, ground, atlas_extent(chart, wider),
                             ATLAS_UPRIGHT_HEIGHT))
            break;
        found.at = wider;
        found.ground = ground;
    }
    return found;
}

// Returns NULL when out of memory.
static atlas_node *node_for(atlas *chart, square at) {
    uint32_t node = 0;
    for (uint32_t order = chart->order; order-- > at.order;) {
        uint32_t child = ((atlas_node *)chart->nodes.items)[node].child[quarter(at, order)];
        if (!child) {
            child = (uint32_t)chart->nodes.count;
            if (!list_add(&chart->nodes, 1))
                return NULL;
            ((atlas_node *)chart->nodes.items)[node].child[quarter(at, order)] = child;
        }
        node = child;
    }
    return (atlas_node *)chart->nodes.items + node;
}

uint32_t atlas_add(atlas *chart, vec3 feet, access_kind access) {
    chart->full |= chart->places.count >= chart->limit;
    if (chart->full || chart->failed)
        return 0;
    place found = place_around(chart, feet);
    atlas_node *node = node_for(chart, found.at);
    place *added = node ? list_add(&chart->places, 1) : NULL;
    if (!added) {
        chart->failed = true;
        return 0;
    }
    *added = found;
    added->access = access;
    added->next = node->first;
    node->first = (uint32_t)chart->places.count;
    return node->first;
}

static bool outranks(const place *a, const place *b) {
    if (a->at.order != b->at.order)
        return a->at.order > b->at.order;
    return a->access != b->access ? a->access > b->access : a < b;
}

void atlas_mark_spares(atlas *chart) {
    for (uint32_t id = 1; id <= chart->places.count; id++) {
        place *here = atlas_place(chart, id);
        vec3 feet = here->ground.point;
        atlas_cursor cursor = atlas_over(chart, here->at);
        here->spare = false;
        for (uint32_t other; (other = atlas_next(chart, &cursor));) {
            const place *rival = atlas_place(chart, other);
            here->spare |= outranks(rival, here) &&
                           abs_f(incline_height(rival->ground, feet) - feet.y) < SAME_FLOOR;
        }
    }
}

void atlas_sum_areas(const atlas *chart, double area[ACCESS_KINDS]) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        area[kind] = 0;
    for (uint32_t id = 1; id <= chart->places.count; id++) {
        const place *here = atlas_place(chart, id);
        if (!here->spare)
            area[here->access] += atlas_area(chart, here->at);
    }
}
