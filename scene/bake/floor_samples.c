#include "scene/bake/floor_samples.h"

#include <math.h>
#include <stdlib.h>

#include "collision/geometry/grid.h"
#include "collision/walk/body.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "scene/reach/union_find.h"

enum { MOST_COLUMNS_A_SIDE = 128, MOST_LAYERS = 96, BLOCKS_A_SIDE = 64 };

// Keeps the sampling of a tower, or of a heap of triangles, to about half a second.
#define MOST_WORK 200000.0F

#define LEAST_SPACING 0.25F
#define STANDING_HEIGHT 1.9F
#define LEAST_STOREY 2.3F

// Of a triangle's area, in square metres. One of a sky box counts for no more than one of a room.
#define MOST_WALL_AREA 20.0F

typedef struct {
    const baked_scene *baked;
    region extent;
    float spacing;
    uint32_t columns, rows;
    list *samples;
    uint32_t *firsts; // Where each column's samples begin.
    uint32_t *parents;
} floor_sampler;

// Upward, so that a tower with too many storeys loses its highest.
static bool sample_column(floor_sampler *sampler, vec3 from) {
    const baked_scene *baked = sampler->baked;
    float step = baked->walk.step;
    float top = sampler->extent.high.y;
    float lowest_floor = INFINITY;
    float lowest_surface = INFINITY;
    mesh_hit hit;
    for (int layer = 0;
         layer < MOST_LAYERS && faces_ray(baked, from, (vec3){0, 1, 0}, top + 1 - from.y, &hit);
         layer++) {
        // The floor is the last surface within a step: the top of a slab, or a rug on that.
        from = vec_raise(hit.point, step + 0.05F);
        if (!faces_ray(baked, from, (vec3){0, -1, 0}, step + 0.1F, &hit) ||
            hit.normal.y < baked->min_up)
            continue;
        floor_sample sample = {
            .feet = hit.point, .footing = 1, .inverted = !indoors_is_front(baked, &hit)};
        lowest_surface = min_f(lowest_surface, sample.feet.y);
        lowest_floor = sample.inverted ? lowest_floor : min_f(lowest_floor, sample.feet.y);
        if (!body_fits(baked, sample.feet, max_f(STANDING_HEIGHT, body_min_height(&baked->walk))))
            continue;
        sample.around = indoors_kind_at(baked, sample.feet);
        // A tall box with nothing on it is a room whose faces point outward, and not a platform.
        float below = sample.feet.y > top - step ? lowest_surface : lowest_floor;
        sample.raised = sample.feet.y - below >= LEAST_STOREY;
        sample.roof = sample.raised && sample.around == OUTDOORS;
        if (!list_push(sampler->samples, &sample))
            return false;
    }
    return true;
}

static bool sample_all(floor_sampler *sampler) {
    for (uint32_t column = 0; column < sampler->columns * sampler->rows; column++) {
        uint32_t row = column / sampler->columns;
        progress_report("finding a spawn", row, sampler->rows);
        vec3 offset = {(float)(column % sampler->columns) + 0.5F, 0, (float)row + 0.5F};
        if (!sample_column(sampler,
                           vec_raise(vec_mad(sampler->extent.low, offset, sampler->spacing), -1)))
            return false;
        sampler->firsts[column + 1] = (uint32_t)sampler->samples->count;
    }
    return true;
}

static void join_columns(floor_sampler *sampler, uint32_t sample, uint32_t there) {
    const floor_sample *samples = sampler->samples->items;
    float most_rise = sampler->baked->walk.step + sampler->spacing * 0.7F;
    for (uint32_t a = sampler->firsts[sample]; a < sampler->firsts[sample + 1]; a++) {
        for (uint32_t b = sampler->firsts[there]; b < sampler->firsts[there + 1]; b++) {
            vec3 way = vec_sub(samples[b].feet, samples[a].feet);
            if (abs_f(way.y) <= most_rise &&
                union_find_root(sampler->parents, a) != union_find_root(sampler->parents, b) &&
                indoors_sees(sampler->baked, samples[a].feet, way))
                union_find_join(sampler->parents, a, b);
        }
    }
}

// Not only to the next column, since none may have room in a doorway.
static void join_to_earlier(floor_sampler *sampler, uint32_t column) {
    static const int BACK[][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}, {2, 0}, {0, 2}, {3, 0}, {0, 3}};
    for (size_t i = 0; i < sizeof BACK / sizeof *BACK; i++) {
        int x = (int)(column % sampler->columns) - BACK[i][0];
        int z = (int)(column / sampler->columns) - BACK[i][1];
        if (x >= 0 && x < (int)sampler->columns && z >= 0)
            join_columns(sampler, column, z * sampler->columns + x);
    }
}

static bool join_all(floor_sampler *sampler) {
    uint32_t count = (uint32_t)sampler->samples->count;
    sampler->parents = calloc(count + 1, sizeof *sampler->parents);
    if (!sampler->parents)
        return false;
    for (uint32_t i = 0; i < count; i++)
        sampler->parents[i] = i;
    for (uint32_t column = 0; column < sampler->columns * sampler->rows; column++)
        join_to_earlier(sampler, column);
    for (uint32_t i = 0; i < count; i++)
        ((floor_sample *)sampler->samples->items)[i].floor = union_find_root(sampler->parents, i);
    free(sampler->parents);
    return true;
}

// The work of a column: each surface that it crosses, by how crowded it is there.
static float mean_work(const baked_scene *baked, region extent) {
    enum { TRIED_A_SIDE = 8, OBSTACLES_A_UNIT = 12 };
    const uint32_t *starts = baked_at(baked, baked->cell_starts);
    vec3 size = vec_sub(extent.high, extent.low);
    float work = 0;
    for (int i = 0; i < TRIED_A_SIDE * TRIED_A_SIDE; i++) {
        int column = i % TRIED_A_SIDE, row = i / TRIED_A_SIDE;
        vec3 from = {extent.low.x + size.x * ((float)column + 0.41F) / TRIED_A_SIDE,
                     extent.low.y - 1, extent.low.z + size.z * ((float)row + 0.57F) / TRIED_A_SIDE};
        cell_span span = grid_span(&baked->grid, (region){from, from});
        uint32_t cell = span.first_row * baked->grid.columns + span.first_column;
        mesh_hit hit;
        int layers = 0;
        for (; layers < MOST_LAYERS && faces_ray(baked, from, (vec3){0, 1, 0}, size.y + 2, &hit);
             layers++)
            from = vec_raise(hit.point, baked->walk.step + 0.05F);
        work += (float)layers + (float)(starts[cell + 1] - starts[cell]) * (float)layers /
                                    (OBSTACLES_A_UNIT + (float)layers * 2);
    }
    return work / (TRIED_A_SIDE * TRIED_A_SIDE);
}

bool floor_samples_take(const baked_scene *baked, region extent, floor_samples *taken) {
    vec3 size = vec_sub(extent.high, extent.low);
    float spacing = max_f(LEAST_SPACING, max_f(size.x, size.z) / MOST_COLUMNS_A_SIDE);
    spacing = max_f(spacing, sqrt_f(size.x * size.z * mean_work(baked, extent) / MOST_WORK));
    *taken = (floor_samples){LIST_OF(floor_sample), spacing * spacing};
    floor_sampler sampler = {.baked = baked,
                             .extent = extent,
                             .spacing = spacing,
                             .columns = 1 + (uint32_t)(size.x / spacing),
                             .rows = 1 + (uint32_t)(size.z / spacing),
                             .samples = &taken->samples};
    sampler.firsts = calloc((size_t)sampler.columns * sampler.rows + 1, sizeof *sampler.firsts);
    bool ok = sampler.firsts && sample_all(&sampler) && join_all(&sampler);
    free(sampler.firsts);
    return ok;
}

typedef struct {
    region extent;
    float side; // Of a block.
    float walls[BLOCKS_A_SIDE][BLOCKS_A_SIDE];
} wall_histogram;

static bool count_wall(const face *face, void *context) {
    wall_histogram *histogram = context;
    if (abs_f(face->normal.y) > 0.1F)
        return true;
    region extent = face_extent(face);
    vec3 offset = vec_sub(vec_lerp(extent.low, extent.high, 0.5F), histogram->extent.low);
    int column = (int)clamp_f(offset.x / histogram->side, 0, BLOCKS_A_SIDE - 1);
    int row = (int)clamp_f(offset.z / histogram->side, 0, BLOCKS_A_SIDE - 1);
    histogram->walls[row][column] += min_f(face_area(face), MOST_WALL_AREA);
    return true;
}

// Finds the block with the most wall, and looks again within it if it is too wide.
region floor_samples_busiest(const baked_scene *baked, region extent) {
    vec3 size = vec_sub(extent.high, extent.low);
    float side = max_f(max_f(size.x, size.z) / BLOCKS_A_SIDE, FLOOR_SAMPLES_FINE_SPAN / 3);
    wall_histogram histogram = {.extent = extent, .side = side};
    faces_under(baked, baked->body_root, extent, count_wall, &histogram);
    float most = 0;
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    for (int row = 0; row < BLOCKS_A_SIDE; row++) {
        for (int column = 0; column < BLOCKS_A_SIDE; column++) {
            if (histogram.walls[row][column] <= most)
                continue;
            most = histogram.walls[row][column];
            middle = vec_mad(extent.low, (vec3){(float)column + 0.5F, 0, (float)row + 0.5F}, side);
        }
    }
    region busiest = region_around(middle, middle, max_f(side, FLOOR_SAMPLES_FINE_SPAN) / 2);
    busiest = (region){vec_max(busiest.low, extent.low), vec_min(busiest.high, extent.high)};
    busiest.low.y = extent.low.y;
    busiest.high.y = extent.high.y;
    return side > FLOOR_SAMPLES_FINE_SPAN ? floor_samples_busiest(baked, busiest) : busiest;
}
