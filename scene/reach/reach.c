#include "scene/reach/reach.h"

#include "scene/reach/faces.h"
#include "scene/reach/flood.h"
#include "scene/reach/patches.h"
#include "scene/reach/remainder.h"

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
