#include "scene/reach/reach.h"

#include <math.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "collision/walk/body.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "scene/reach/flood.h"
#include "scene/reach/indoors.h"
#include "scene/reach/union_find.h"

// ---- Unreached floor
//
// Finds the floor that a flood did not reach.

// Floor with no headroom adds no node, so the cells that are looked at need a limit of their own.
enum { LOOKS_PER_NODE = 16 };

// A triangle this near a node's height is that floor, or is buried in it.
#define SAME_FLOOR 0.45F

typedef struct {
    nav_grid *nav;
    bool inverted; // Floors may face down.
    size_t looks_left, faces_seen;
} floor_search;

// Whether the triangle, seen from above, may overlap the square of this half-width about `middle`.
static bool may_overlap(const face *face, vec3 middle, float half) {
    for (int k = 0; k < 3; k++) {
        vec3 edge = vec_sub(face->corner[(k + 1) % 3], face->corner[k]);
        vec3 offset = vec_sub(middle, face->corner[k]);
        double inside = (double)edge.z * offset.x - (double)edge.x * offset.z;
        if ((face->normal.y > 0 ? inside : -inside) < -half * (abs_f(edge.x) + abs_f(edge.z)))
            return false;
    }
    return true;
}

static bool has_node(const nav_grid *nav, nav_square at, vec3 point) {
    return nav_grid_between(nav, at, point, -SAME_FLOOR, SAME_FLOOR);
}

static void add_if_standable(nav_grid *nav, nav_square cell, vec3 feet) {
    const baked_scene *baked = nav->baked;
    if (body_find_ground(baked, &feet, baked->walk.step + STEP_MARGIN) &&
        !has_node(nav, cell, feet) && body_fits(baked, feet, NAV_UPRIGHT_HEIGHT))
        nav_grid_add(nav, feet, ACCESS_NONE);
}

// Descends to the cells whose middles are on the triangle, except where a node covers them.
static void cover(floor_search *search, const face *face, nav_square at) {
    nav_grid *nav = search->nav;
    vec3 middle = nav_grid_middle(nav, at);
    float half = (float)((1U << at.order) - 1) * nav->cell_size / 2;
    middle.y = face->corner[0].y;
    if (nav->full || !region_overlaps(region_around(middle, middle, half), face_extent(face)) ||
        !may_overlap(face, middle, half))
        return;
    nav->full |= deadline_has_passed(&nav->time);
    middle.y = face_height(face, middle);
    if (has_node(nav, at, middle))
        return;
    if (at.order == 0) {
        nav->full |= search->looks_left-- == 0;
        add_if_standable(nav, at, middle);
        return;
    }
    uint32_t order = at.order - 1;
    for (uint32_t i = 0; i < 4; i++)
        cover(search, face,
              (nav_square){at.column + (i % 2 << order), at.row + (i / 2 << order), order});
}

static bool cover_face(const face *face, void *context) {
    floor_search *search = context;
    nav_grid *nav = search->nav;
    progress_report("finding other floor", search->faces_seen++,
                    PACKET_SIZE * nav->baked->packets.count);
    if ((search->inverted ? abs_f(face->normal.y) : face->normal.y) < nav->baked->min_up)
        return true;
    region extent = face_extent(face);
    nav_square first = nav_grid_cell(nav, extent.low);
    nav_square last = nav_grid_cell(nav, extent.high);
    uint32_t order = 0;
    while (((first.column ^ last.column) | (first.row ^ last.row)) >> order)
        order++;
    cover(search, face,
          (nav_square){first.column >> order << order, first.row >> order << order, order});
    return !nav->full && !nav->failed;
}

static bool is_not_upward(const face *face, void *context) {
    const baked_scene *const *baked = context;
    return face->normal.y < (*baked)->min_up;
}

// Adds, with ACCESS_NONE, the nodes not yet in the grid where a body could stand upright. The
// upper side of a ceiling is left out: floor faces up, or the way that it does under the first
// node.
static void add_unreached_floor(nav_grid *nav) {
    const baked_scene *baked = nav->baked;
    floor_search search = {.nav = nav, .looks_left = LOOKS_PER_NODE * nav->limit};
    if (nav->nodes.count > 0) {
        vec3 feet = nav_grid_node(nav, 1)->ground.point;
        region underfoot = region_around(feet, feet, baked->walk.radius);
        search.inverted = faces_under(baked, baked->body_root, underfoot, is_not_upward, &baked);
    }
    faces_under(baked, baked->body_root, faces_extent(baked), cover_face, &search);
}

// ---- Patches
//
// Tells floor that is not reached from the tops of furniture, roofs and the insides of blocks.

// Furniture has a top of at most so many square metres, and floor this near beside and below it.
#define FURNITURE_AREA 6.0F
#define FURNITURE_MARGIN 0.6F
#define FURNITURE_HEIGHT 2.3F

// A smaller patch is a shelf or a ledge, unless reached floor is level with it within a few
// margins.
#define NOOK_AREA 1.5F
enum { NOOK_LOOKS = 3 };

// Of a roof or the top of a wall, this share is at least so high over what is under or beside it.
#define ALOFT_SHARE 0.15F
#define ALOFT_HEIGHT 1.0F

typedef struct {
    float area_by_kind[INDOORS_KINDS]; // Areas.
    float area, area_aloft;
    bool raised, by_reached;
} floor_patch;

static const vec3 SIDES[] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};

// The point on the node's plane that is this far beyond the middle of one of its sides.
static vec3 beyond(const nav_grid *nav, const nav_node *node, int side, float distance) {
    float half = (float)(1U << node->at.order) * nav->cell_size / 2;
    vec3 point = vec_mad(nav_grid_middle(nav, node->at), SIDES[side], half + distance);
    point.y = ground_plane_height(node->ground, point);
    return point;
}

static void join_neighbours(const nav_grid *nav, uint32_t id, uint32_t *parents) {
    float step = max_f(nav->baked->walk.step, nav->cell_size);
    for (int side = 0; side < 4; side++) {
        vec3 point = beyond(nav, nav_grid_node(nav, id), side, nav->cell_size / 2);
        uint32_t other = nav_grid_between(nav, nav_grid_cell(nav, point), point, -step, step);
        if (other && nav_grid_node(nav, other)->access == ACCESS_NONE)
            union_find_join(parents, id, other);
    }
}

// Whether a node of another patch lies this far under a point.
static bool is_over_other(const nav_grid *nav, uint32_t *parents, uint32_t id, vec3 point,
                          float least, float most) {
    uint32_t other = nav_grid_between(nav, nav_grid_cell(nav, point), point, -most, -least);
    return other && union_find_root(parents, other) != union_find_root(parents, id);
}

static bool is_level_with_reached(const nav_grid *nav, const nav_node *node, int side) {
    float roughness = open_ground_roughness(nav->baked);
    for (int i = 1; i <= NOOK_LOOKS; i++) {
        vec3 point = beyond(nav, node, side, FURNITURE_MARGIN * (float)i);
        uint32_t other =
            nav_grid_between(nav, nav_grid_cell(nav, point), point, -roughness, roughness);
        if (other && nav_grid_node(nav, other)->access != ACCESS_NONE)
            return true;
    }
    return false;
}

// Once a patch is too large to be furniture, only some of its cells are looked at.
static void measure(const nav_grid *nav, uint32_t *parents, uint32_t id, floor_patch *whole) {
    enum { ONE_IN = 13 };
    const nav_node *node = nav_grid_node(nav, id);
    float area = nav_grid_area(nav, node->at);
    if (whole->area >= FURNITURE_AREA && area < FURNITURE_AREA) {
        if (id % ONE_IN)
            return;
        area *= ONE_IN;
    }
    whole->area += area;
    whole->area_by_kind[indoors_kind_at(nav->baked, node->ground.point)] += area;
    bool aloft = is_over_other(nav, parents, id, node->ground.point, ALOFT_HEIGHT, INFINITY);
    for (int side = 0; side < 4; side++) {
        vec3 point = beyond(nav, node, side, FURNITURE_MARGIN);
        aloft = aloft || is_over_other(nav, parents, id, point, ALOFT_HEIGHT, INFINITY);
        // A balcony behind a glass door is no table, though it is a little above the room.
        vec3 feet = node->ground.point;
        whole->raised =
            whole->raised || (is_over_other(nav, parents, id, point,
                                            open_ground_roughness(nav->baked), FURNITURE_HEIGHT) &&
                              indoors_sees(nav->baked, feet, vec_level(vec_sub(point, feet))));
        whole->by_reached = whole->by_reached || is_level_with_reached(nav, node, side);
    }
    whole->area_aloft += aloft ? area : 0;
}

static nav_role role_of(const floor_patch *whole) {
    float half = whole->area / 2;
    bool furniture = (whole->raised && whole->area < FURNITURE_AREA) ||
                     (!whole->by_reached && whole->area < NOOK_AREA);
    if (furniture || whole->area_by_kind[INSIDE_SOLID] > half)
        return NAV_OTHER;
    if (whole->area_by_kind[OUTDOORS] < half)
        return NAV_FLOOR;
    return whole->area_aloft > ALOFT_SHARE * whole->area ? NAV_OTHER : NAV_GROUNDS;
}

// Joins the nodes with ACCESS_NONE into connected patches, and gives each node its patch's role.
static void classify_patches(nav_grid *nav) {
    uint32_t *parents = calloc(nav->nodes.count + 1, sizeof *parents);
    floor_patch *patches = calloc(nav->nodes.count + 1, sizeof *patches);
    nav->failed |= !parents || !patches;
    uint32_t count = parents && patches ? (uint32_t)nav->nodes.count : 0;
    for (uint32_t id = 1; id <= count; id++)
        parents[id] = id;
    for (uint32_t id = 1; id <= count; id++)
        if (nav_grid_node(nav, id)->access == ACCESS_NONE)
            join_neighbours(nav, id, parents);
    for (uint32_t id = 1; id <= count; id++) {
        progress_report("sorting other floor", id, count);
        if (nav_grid_node(nav, id)->access == ACCESS_NONE && !deadline_has_passed(&nav->time))
            measure(nav, parents, id, &patches[union_find_root(parents, id)]);
    }
    for (uint32_t id = 1; id <= count; id++)
        if (nav_grid_node(nav, id)->access == ACCESS_NONE)
            nav_grid_node(nav, id)->role = role_of(&patches[union_find_root(parents, id)]);
    free(parents);
    free(patches);
}

// ---- The whole search

// A scene that covers no more square metres than this can afford cells of half the size.
#define SMALL_SCENE 600.0F

// The walk may take this share of the time. Other floor takes as long again to sort and draw as to
// find, so the search for it gets this share of what is left.
#define WALKED 0.8
#define SEARCHED 0.45

bool reach_find(const baked_scene *baked, size_t most_nodes, double seconds, reach *found) {
    double start = deadline_now();
    region extent = faces_extent(baked);
    vec3 size = vec_max(vec_sub(extent.high, extent.low), (vec3){0, 0, 0});
    float cell_size = baked->walk.radius / (size.x * size.z <= SMALL_SCENE ? 2.0F : 1.0F);
    *found = (reach){.nav = nav_grid_create(baked, cell_size, most_nodes), .seconds = seconds};
    nav_grid *nav = &found->nav;
    nav->time = (deadline){.at = start + WALKED * seconds};
    flood_from(nav, baked_at(baked, baked->spawns), baked->spawns.count);
    found->complete = !nav->full;
    nav->time = deadline_in(SEARCHED * (start + seconds - deadline_now()));
    if (found->complete)
        add_unreached_floor(nav);
    nav->time = (deadline){.at = start + seconds};
    classify_patches(nav);
    nav_grid_sum_areas(nav, found->area);
    return !nav->failed;
}
