#include "scene/reach/reach.h"

#include <math.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "collision/walk/body.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "scene/reach/flood.h"
#include "scene/reach/indoors.h"
#include "scene/reach/nav_grid.h"
#include "scene/reach/union_find.h"

// ---- Unreached floor
//
// Finds the floor that a flood did not reach.

// Floor with no headroom adds no place, so the cells that are looked at need a limit of their own.
enum { LOOKS_PER_PLACE = 16 };

// A triangle this near a place's height is that floor, or is buried in it.
#define SAME_FLOOR 0.45F

typedef struct {
    atlas *chart;
    bool inverted; // Floors may face down.
    size_t looks_left, faces_seen;
} search;

// Whether the triangle, seen from above, may overlap the square of this half-width about `middle`.
static bool may_overlap(const face *found, vec3 middle, float half) {
    for (int k = 0; k < 3; k++) {
        vec3 edge = vec_sub(found->corner[(k + 1) % 3], found->corner[k]);
        vec3 offset = vec_sub(middle, found->corner[k]);
        double inside = (double)edge.z * offset.x - (double)edge.x * offset.z;
        if ((found->normal.y > 0 ? inside : -inside) < -half * (abs_f(edge.x) + abs_f(edge.z)))
            return false;
    }
    return true;
}

static bool is_charted(const atlas *chart, square at, vec3 point) {
    return atlas_between(chart, at, point, -SAME_FLOOR, SAME_FLOOR);
}

static void add_if_standable(atlas *chart, square cell, vec3 feet) {
    const baked_scene *baked = chart->baked;
    if (body_find_ground(baked, &feet, baked->walk.step + STEP_MARGIN) &&
        !is_charted(chart, cell, feet) && body_fits(baked, feet, ATLAS_UPRIGHT_HEIGHT))
        atlas_add(chart, feet, ACCESS_NONE);
}

// Descends to the cells whose middles are on the triangle, except where a place covers them.
static void cover(search *job, const face *found, square at) {
    atlas *chart = job->chart;
    vec3 middle = atlas_middle(chart, at);
    float half = (float)((1U << at.order) - 1) * chart->cell_size / 2;
    middle.y = found->corner[0].y;
    if (chart->full || !region_overlaps(region_around(middle, middle, half), face_extent(found)) ||
        !may_overlap(found, middle, half))
        return;
    middle.y = face_height(found, middle);
    if (is_charted(chart, at, middle))
        return;
    if (at.order == 0) {
        chart->full |= job->looks_left-- == 0;
        add_if_standable(chart, at, middle);
        return;
    }
    uint32_t order = at.order - 1;
    for (uint32_t i = 0; i < 4; i++)
        cover(job, found, (square){at.column + (i % 2 << order), at.row + (i / 2 << order), order});
}

static bool cover_face(const face *found, void *context) {
    search *job = context;
    atlas *chart = job->chart;
    progress_report("finding other floor", job->faces_seen++,
                    PACKET_SIZE * chart->baked->packets.count);
    if ((job->inverted ? abs_f(found->normal.y) : found->normal.y) < chart->baked->min_up)
        return true;
    region extent = face_extent(found);
    square first = atlas_cell(chart, extent.low);
    square last = atlas_cell(chart, extent.high);
    uint32_t order = 0;
    while (((first.column ^ last.column) | (first.row ^ last.row)) >> order)
        order++;
    cover(job, found, (square){first.column >> order << order, first.row >> order << order, order});
    return !chart->full && !chart->failed;
}

static bool is_not_upward(const face *found, void *context) {
    const baked_scene *const *baked = context;
    return found->normal.y < (*baked)->min_up;
}

// Adds, with ACCESS_NONE, the places not yet in the atlas where a body could stand upright. The
// upper side of a ceiling is left out: floor faces up, or the way that it does under the first
// place.
static void remainder_add(atlas *chart) {
    const baked_scene *baked = chart->baked;
    search job = {.chart = chart, .looks_left = LOOKS_PER_PLACE * chart->limit};
    if (chart->places.count > 0) {
        vec3 feet = atlas_place(chart, 1)->ground.point;
        region underfoot = region_around(feet, feet, baked->walk.radius);
        job.inverted = faces_under(baked, baked->body_root, underfoot, is_not_upward, &baked);
    }
    faces_under(baked, baked->body_root, faces_extent(baked), cover_face, &job);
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
    float sheltered[SHELTER_KINDS]; // Areas.
    float area, area_aloft;
    bool raised, by_reached;
} floor_patch;

static const vec3 SIDES[] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};

// The point on the place's plane that is this far beyond the middle of one of its sides.
static vec3 beyond(const atlas *chart, const place *here, int side, float distance) {
    float half = (float)(1U << here->at.order) * chart->cell_size / 2;
    vec3 point = vec_mad(atlas_middle(chart, here->at), SIDES[side], half + distance);
    point.y = incline_height(here->ground, point);
    return point;
}

static void join_neighbours(const atlas *chart, uint32_t id, uint32_t *leaders) {
    float step = max_f(chart->baked->walk.step, chart->cell_size);
    for (int side = 0; side < 4; side++) {
        vec3 point = beyond(chart, atlas_place(chart, id), side, chart->cell_size / 2);
        uint32_t other = atlas_between(chart, atlas_cell(chart, point), point, -step, step);
        if (other && atlas_place(chart, other)->access == ACCESS_NONE)
            sets_join(leaders, id, other);
    }
}

// Whether a place of another patch lies this far under a point.
static bool is_over_other(const atlas *chart, uint32_t *leaders, uint32_t id, vec3 point,
                          float least, float most) {
    uint32_t other = atlas_between(chart, atlas_cell(chart, point), point, -most, -least);
    return other && sets_leader(leaders, other) != sets_leader(leaders, id);
}

// A balcony behind a glass door is no table, though it is a little above the room.
static bool is_in_sight(const atlas *chart, const place *here, vec3 point) {
    vec3 way = vec_level(vec_sub(point, here->ground.point));
    float length = vec_length(way);
    return shelter_view(chart->baked, here->ground.point, vec_scale(way, 1 / length), length) ==
           length;
}

static bool is_level_with_reached(const atlas *chart, const place *here, int side) {
    float roughness = open_roughness(chart->baked);
    for (int i = 1; i <= NOOK_LOOKS; i++) {
        vec3 point = beyond(chart, here, side, FURNITURE_MARGIN * (float)i);
        uint32_t other =
            atlas_between(chart, atlas_cell(chart, point), point, -roughness, roughness);
        if (other && atlas_place(chart, other)->access != ACCESS_NONE)
            return true;
    }
    return false;
}

static void measure(const atlas *chart, uint32_t *leaders, uint32_t id, floor_patch *whole) {
    const place *here = atlas_place(chart, id);
    float area = atlas_area(chart, here->at);
    whole->area += area;
    whole->sheltered[shelter_at(chart->baked, here->ground.point)] += area;
    bool aloft = is_over_other(chart, leaders, id, here->ground.point, ALOFT_HEIGHT, INFINITY);
    for (int side = 0; side < 4; side++) {
        vec3 point = beyond(chart, here, side, FURNITURE_MARGIN);
        aloft = aloft || is_over_other(chart, leaders, id, point, ALOFT_HEIGHT, INFINITY);
        whole->raised =
            whole->raised || (is_over_other(chart, leaders, id, point, open_roughness(chart->baked),
                                            FURNITURE_HEIGHT) &&
                              is_in_sight(chart, here, point));
        whole->by_reached = whole->by_reached || is_level_with_reached(chart, here, side);
    }
    whole->area_aloft += aloft ? area : 0;
}

static place_role role_of(const floor_patch *whole) {
    float half = whole->area / 2;
    bool furniture = (whole->raised && whole->area < FURNITURE_AREA) ||
                     (!whole->by_reached && whole->area < NOOK_AREA);
    if (furniture || whole->sheltered[SHELTER_SOLID] > half)
        return ROLE_OTHER;
    if (whole->sheltered[SHELTER_OUTDOORS] < half)
        return ROLE_FLOOR;
    return whole->area_aloft > ALOFT_SHARE * whole->area ? ROLE_OTHER : ROLE_GROUNDS;
}

static void classify(atlas *chart, uint32_t *leaders, floor_patch *patches) {
    uint32_t count = (uint32_t)chart->places.count;
    for (uint32_t id = 1; id <= count; id++)
        leaders[id] = id;
    for (uint32_t id = 1; id <= count; id++)
        if (atlas_place(chart, id)->access == ACCESS_NONE)
            join_neighbours(chart, id, leaders);
    for (uint32_t id = 1; id <= count; id++) {
        progress_report("sorting other floor", id, count);
        if (atlas_place(chart, id)->access == ACCESS_NONE)
            measure(chart, leaders, id, &patches[sets_leader(leaders, id)]);
    }
    for (uint32_t id = 1; id <= count; id++)
        if (atlas_place(chart, id)->access == ACCESS_NONE)
            atlas_place(chart, id)->role = role_of(&patches[sets_leader(leaders, id)]);
}

// Joins the places with ACCESS_NONE into connected patches, and gives each place its patch's role.
static void patches_classify(atlas *chart) {
    uint32_t *leaders = calloc(chart->places.count + 1, sizeof *leaders);
    floor_patch *patches = calloc(chart->places.count + 1, sizeof *patches);
    if (leaders && patches)
        classify(chart, leaders, patches);
    else
        chart->failed = true;
    free(leaders);
    free(patches);
}

// ---- The whole search

// A scene that covers no more square metres than this can afford cells of half the size.
#define SMALL_SCENE 600.0F

bool reach_find(const baked_scene *baked, size_t most_places, reach *found) {
    region extent = faces_extent(baked);
    vec3 size = vec_max(vec_sub(extent.high, extent.low), (vec3){0, 0, 0});
    float cell_size = baked->walk.radius / (size.x * size.z <= SMALL_SCENE ? 2.0F : 1.0F);
    *found = (reach){.chart = atlas_create(baked, cell_size, most_places)};
    atlas *chart = &found->chart;
    flood_from(chart, baked_at(baked, baked->spawns), baked->spawns.count);
    found->complete = !chart->full;
    if (found->complete)
        remainder_add(chart);
    patches_classify(chart);
    atlas_mark_spares(chart);
    atlas_sum_areas(chart, found->area);
    return !chart->failed;
}
