#include "scene/reach/nav_grid.h"

#include <math.h>

#include "scene/reach/faces.h"

// Feet in one cell count as one node within this height. It is well under a step, or the brink of
// a ledge would be taken for the floor below, and the drop for a way back.
#define SAME_FOOTING 0.12F

// Two nodes this close in height cannot be over one another.
#define SAME_FLOOR 0.7F

typedef struct {
    uint32_t child[4]; // 0 for none, since the root is nobody's child.
    uint32_t first;    // The id of a nav_node.
} quadtree_node;

nav_grid nav_grid_create(const baked_scene *baked, float cell_size, size_t limit) {
    region extent = faces_extent(baked);
    if (extent.low.x > extent.high.x)
        extent = (region){{0, 0, 0}, {0, 0, 0}};
    // Feet can be a little beyond an edge.
    extent = region_around(extent.low, extent.high, baked->walk.radius + cell_size);
    nav_grid nav = {.baked = baked,
                    .min_x = extent.low.x,
                    .min_z = extent.low.z,
                    .cell_size = cell_size,
                    .limit = limit,
                    .time = {.at = INFINITY},
                    .nodes = LIST_OF(nav_node),
                    .quadtree = LIST_OF(quadtree_node)};
    vec3 size = vec_sub(extent.high, extent.low);
    while ((float)(1U << nav.order) * cell_size < max_f(size.x, size.z))
        nav.order++;
    nav.failed = !list_add(&nav.quadtree, 1);
    return nav;
}

void nav_grid_free(nav_grid *nav) {
    list_free(&nav->nodes);
    list_free(&nav->quadtree);
}

nav_square nav_grid_cell(const nav_grid *nav, vec3 point) {
    float last = (float)((1U << nav->order) - 1);
    return (nav_square){(uint32_t)clamp_f((point.x - nav->min_x) / nav->cell_size, 0, last),
                        (uint32_t)clamp_f((point.z - nav->min_z) / nav->cell_size, 0, last), 0};
}

static float side_of(const nav_grid *nav, nav_square at) {
    return (float)(1U << at.order) * nav->cell_size;
}

region nav_grid_extent(const nav_grid *nav, nav_square at) {
    vec3 low = {nav->min_x + (float)at.column * nav->cell_size, 0,
                nav->min_z + (float)at.row * nav->cell_size};
    return (region){low, vec_mad(low, (vec3){1, 0, 1}, side_of(nav, at))};
}

vec3 nav_grid_middle(const nav_grid *nav, nav_square at) {
    region extent = nav_grid_extent(nav, at);
    return vec_lerp(extent.low, extent.high, 0.5F);
}

float nav_grid_area(const nav_grid *nav, nav_square at) {
    return side_of(nav, at) * side_of(nav, at);
}

// Which child of order `order` leads toward a square.
static unsigned quarter(nav_square toward, uint32_t order) {
    return (toward.column >> order & 1) | (toward.row >> order & 1) << 1;
}

nav_grid_cursor nav_grid_over(const nav_grid *nav, nav_square within) {
    const quadtree_node *root = nav->quadtree.items;
    return root ? (nav_grid_cursor){within, 0, nav->order, root->first}
                : (nav_grid_cursor){.within = within};
}

uint32_t nav_grid_next(const nav_grid *nav, nav_grid_cursor *cursor) {
    const quadtree_node *quadtree = nav->quadtree.items;
    while (!cursor->id && cursor->order > cursor->within.order) {
        cursor->quad = quadtree[cursor->quad].child[quarter(cursor->within, --cursor->order)];
        if (cursor->quad)
            cursor->id = quadtree[cursor->quad].first;
        else
            cursor->order = 0;
    }
    uint32_t id = cursor->id;
    if (id)
        cursor->id = nav_grid_node(nav, id)->next;
    return id;
}

uint32_t nav_grid_between(const nav_grid *nav, nav_square within, vec3 point, float low,
                          float high) {
    nav_grid_cursor cursor = nav_grid_over(nav, within);
    for (uint32_t id; (id = nav_grid_next(nav, &cursor));) {
        float above = ground_plane_height(nav_grid_node(nav, id)->ground, point) - point.y;
        if (above >= low && above <= high)
            return id;
    }
    return 0;
}

uint32_t nav_grid_find(const nav_grid *nav, vec3 feet) {
    nav_grid_cursor cursor = nav_grid_over(nav, nav_grid_cell(nav, feet));
    for (uint32_t id; (id = nav_grid_next(nav, &cursor));) {
        const nav_node *node = nav_grid_node(nav, id);
        float roughness = node->at.order ? open_ground_roughness(nav->baked) : 0;
        if (abs_f(feet.y - ground_plane_height(node->ground, feet)) <= SAME_FOOTING + roughness)
            return id;
    }
    return 0;
}

static nav_node node_around(const nav_grid *nav, vec3 feet) {
    nav_node found = {.at = nav_grid_cell(nav, feet), .ground = {.point = feet}};
    ground_plane ground;
    if (!open_ground_plane(nav->baked, feet, &ground))
        return found;
    for (uint32_t order = 1; order <= nav->order; order++) {
        nav_square wider = {found.at.column >> order << order, found.at.row >> order << order,
                            order};
        if (!open_ground_covers(nav->baked, ground, nav_grid_extent(nav, wider),
                                NAV_UPRIGHT_HEIGHT))
            break;
        found.at = wider;
        found.ground = ground;
    }
    return found;
}

// Returns NULL when out of memory.
static quadtree_node *quad_for(nav_grid *nav, nav_square at) {
    uint32_t quad = 0;
    for (uint32_t order = nav->order; order-- > at.order;) {
        uint32_t child = ((quadtree_node *)nav->quadtree.items)[quad].child[quarter(at, order)];
        if (!child) {
            child = (uint32_t)nav->quadtree.count;
            if (!list_add(&nav->quadtree, 1))
                return NULL;
            ((quadtree_node *)nav->quadtree.items)[quad].child[quarter(at, order)] = child;
        }
        quad = child;
    }
    return (quadtree_node *)nav->quadtree.items + quad;
}

uint32_t nav_grid_add(nav_grid *nav, vec3 feet, access_kind access) {
    nav->full |= nav->nodes.count >= nav->limit;
    if (nav->full || nav->failed)
        return 0;
    nav_node found = node_around(nav, feet);
    quadtree_node *quad = quad_for(nav, found.at);
    found.access = access;
    found.next = quad ? quad->first : 0;
    nav->failed = !quad || !list_push(&nav->nodes, &found);
    if (nav->failed)
        return 0;
    quad->first = (uint32_t)nav->nodes.count;
    return quad->first;
}

static bool outranks(const nav_node *a, const nav_node *b) {
    if (a->at.order != b->at.order)
        return a->at.order > b->at.order;
    return a->access != b->access ? a->access > b->access : a < b;
}

void nav_grid_sum_areas(nav_grid *nav, double area[ACCESS_KINDS]) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        area[kind] = 0;
    for (uint32_t id = 1; id <= nav->nodes.count; id++) {
        nav_node *node = nav_grid_node(nav, id);
        vec3 feet = node->ground.point;
        nav_grid_cursor cursor = nav_grid_over(nav, node->at);
        node->duplicate = false;
        for (uint32_t other; (other = nav_grid_next(nav, &cursor));) {
            const nav_node *rival = nav_grid_node(nav, other);
            node->duplicate |=
                outranks(rival, node) &&
                abs_f(ground_plane_height(rival->ground, feet) - feet.y) < SAME_FLOOR;
        }
        if (!node->duplicate)
            area[node->access] += nav_grid_area(nav, node->at);
    }
}
