#include "scene/reach/remainder.h"

#include "collision/geometry/tolerance.h"
#include "collision/walk/body.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"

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

void remainder_add(atlas *chart) {
    const baked_scene *baked = chart->baked;
    search job = {.chart = chart, .looks_left = LOOKS_PER_PLACE * chart->limit};
    if (chart->places.count > 0) {
        vec3 feet = atlas_place(chart, 1)->ground.point;
        region underfoot = region_around(feet, feet, baked->walk.radius);
        job.inverted = faces_under(baked, baked->body_root, underfoot, is_not_upward, &baked);
    }
    faces_under(baked, baked->body_root, faces_extent(baked), cover_face, &job);
}
