#include "scene/reach/patches.h"

#include <math.h>
#include <stdlib.h>

#include "scene/progress.h"
#include "scene/reach/indoors.h"
#include "scene/reach/union_find.h"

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
} patch;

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

static void measure(const atlas *chart, uint32_t *leaders, uint32_t id, patch *whole) {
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

static place_role role_of(const patch *whole) {
    float half = whole->area / 2;
    bool furniture = (whole->raised && whole->area < FURNITURE_AREA) ||
                     (!whole->by_reached && whole->area < NOOK_AREA);
    if (furniture || whole->sheltered[SHELTER_SOLID] > half)
        return ROLE_OTHER;
    if (whole->sheltered[SHELTER_OUTDOORS] < half)
        return ROLE_FLOOR;
    return whole->area_aloft > ALOFT_SHARE * whole->area ? ROLE_OTHER : ROLE_GROUNDS;
}

static void classify(atlas *chart, uint32_t *leaders, patch *patches) {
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

void patches_classify(atlas *chart) {
    uint32_t *leaders = calloc(chart->places.count + 1, sizeof *leaders);
    patch *patches = calloc(chart->places.count + 1, sizeof *patches);
    if (leaders && patches)
        classify(chart, leaders, patches);
    else
        chart->failed = true;
    free(leaders);
    free(patches);
}
