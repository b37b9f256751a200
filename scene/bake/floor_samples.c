#include "scene/bake/floor_samples.h"

#include <math.h>
#include <stdlib.h>

#include "collision/walk/body.h"
#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "scene/reach/union_find.h"

enum { MOST_COLUMNS_A_SIDE = 128, MOST_LAYERS = 96, BLOCKS_A_SIDE = 64 };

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
    list *spots;
    uint32_t *firsts; // Where each column's spots begin.
    uint32_t *leaders;
} surveyor;

static bool cast(const surveyor *job, vec3 from, float upward, float most, mesh_hit *hit) {
    mesh_bvh statics = baked_statics(job->baked, LAYER_BODY);
    mesh_hit hits[2];
    if (!(bvh_line(&statics, from, (vec3){0, upward, 0}, most, 0, hits) & 1))
        return false;
    *hit = hits[0];
    return true;
}

// Upward, so that a tower with too many storeys loses its highest.
static bool sample_column(surveyor *job, vec3 from) {
    const baked_scene *baked = job->baked;
    float step = baked->walk.step;
    float top = job->extent.high.y;
    float lowest_floor = INFINITY;
    float lowest_surface = INFINITY;
    mesh_hit hit;
    for (int layer = 0; layer < MOST_LAYERS && cast(job, from, 1, top + 1 - from.y, &hit);
         layer++) {
        // The floor is the last surface within a step: the top of a slab, or a rug on that.
        from = vec_raise(hit.point, step + 0.05F);
        if (!cast(job, from, -1, step + 0.1F, &hit) || hit.normal.y < baked->min_up)
            continue;
        spot here = {.feet = hit.point, .inverted = !shelter_is_front(baked, &hit)};
        lowest_surface = min_f(lowest_surface, here.feet.y);
        lowest_floor = here.inverted ? lowest_floor : min_f(lowest_floor, here.feet.y);
        if (!body_fits(baked, here.feet, max_f(STANDING_HEIGHT, body_min_height(&baked->walk))))
            continue;
        here.around = shelter_at(baked, here.feet);
        // A tall box with nothing on it is a room whose faces point outward, and not a platform.
        float below = here.feet.y > top - step ? lowest_surface : lowest_floor;
        here.roof = here.around == SHELTER_OUTDOORS && here.feet.y - below >= LEAST_STOREY;
        spot *added = list_add(job->spots, 1);
        if (!added)
            return false;
        *added = here;
    }
    return true;
}

static bool sample_all(surveyor *job) {
    for (uint32_t column = 0; column < job->columns * job->rows; column++) {
        uint32_t row = column / job->columns;
        progress_report("finding a spawn", row, job->rows);
        vec3 offset = {(float)(column % job->columns) + 0.5F, 0, (float)row + 0.5F};
        if (!sample_column(job, vec_raise(vec_mad(job->extent.low, offset, job->spacing), -1)))
            return false;
        job->firsts[column + 1] = (uint32_t)job->spots->count;
    }
    return true;
}

static void join_columns(surveyor *job, uint32_t here, uint32_t there) {
    const spot *spots = job->spots->items;
    float most_rise = job->baked->walk.step + job->spacing * 0.7F;
    for (uint32_t a = job->firsts[here]; a < job->firsts[here + 1]; a++) {
        for (uint32_t b = job->firsts[there]; b < job->firsts[there + 1]; b++) {
            vec3 way = vec_sub(spots[b].feet, spots[a].feet);
            if (abs_f(way.y) > most_rise ||
                sets_leader(job->leaders, a) == sets_leader(job->leaders, b))
                continue;
            float length = vec_length(way);
            if (shelter_view(job->baked, spots[a].feet, vec_scale(way, 1 / length), length) ==
                length)
                sets_join(job->leaders, a, b);
        }
    }
}

// Not only to the next column, since none may have room in a doorway.
static void join_to_earlier(surveyor *job, uint32_t column) {
    static const int BACK[][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}, {2, 0}, {0, 2}, {3, 0}, {0, 3}};
    for (size_t i = 0; i < sizeof BACK / sizeof *BACK; i++) {
        int x = (int)(column % job->columns) - BACK[i][0];
        int z = (int)(column / job->columns) - BACK[i][1];
        if (x >= 0 && x < (int)job->columns && z >= 0)
            join_columns(job, column, z * job->columns + x);
    }
}

static bool join_all(surveyor *job) {
    uint32_t count = (uint32_t)job->spots->count;
    job->leaders = calloc(count + 1, sizeof *job->leaders);
    if (!job->leaders)
        return false;
    for (uint32_t i = 0; i < count; i++)
        job->leaders[i] = i;
    for (uint32_t column = 0; column < job->columns * job->rows; column++)
        join_to_earlier(job, column);
    for (uint32_t i = 0; i < count; i++)
        ((spot *)job->spots->items)[i].floor = sets_leader(job->leaders, i);
    free(job->leaders);
    return true;
}

bool survey_take(const baked_scene *baked, region extent, survey *site) {
    vec3 size = vec_sub(extent.high, extent.low);
    float spacing = max_f(LEAST_SPACING, max_f(size.x, size.z) / MOST_COLUMNS_A_SIDE);
    *site = (survey){LIST_OF(spot), spacing * spacing};
    surveyor job = {.baked = baked,
                    .extent = extent,
                    .spacing = spacing,
                    .columns = 1 + (uint32_t)(size.x / spacing),
                    .rows = 1 + (uint32_t)(size.z / spacing),
                    .spots = &site->spots};
    job.firsts = calloc((size_t)job.columns * job.rows + 1, sizeof *job.firsts);
    bool ok = job.firsts && sample_all(&job) && join_all(&job);
    free(job.firsts);
    return ok;
}

typedef struct {
    region extent;
    vec3 block; // Size.
    float walls[BLOCKS_A_SIDE][BLOCKS_A_SIDE];
} wall_census;

static bool count_wall(const face *found, void *context) {
    wall_census *census = context;
    if (abs_f(found->normal.y) > 0.1F)
        return true;
    region extent = face_extent(found);
    vec3 offset = vec_sub(vec_lerp(extent.low, extent.high, 0.5F), census->extent.low);
    int column = (int)clamp_f(offset.x / census->block.x, 0, BLOCKS_A_SIDE - 1);
    int row = (int)clamp_f(offset.z / census->block.z, 0, BLOCKS_A_SIDE - 1);
    census->walls[row][column] += min_f(face_area(found), MOST_WALL_AREA);
    return true;
}

// Finds the block with the most wall, and looks again within it if it is too wide.
region survey_busiest(const baked_scene *baked, region extent) {
    vec3 size = vec_sub(extent.high, extent.low);
    float side = max_f(max_f(size.x, size.z) / BLOCKS_A_SIDE, SURVEY_FINE_SPAN / 3);
    wall_census census = {.extent = extent, .block = {side, 0, side}};
    faces_under(baked, baked->body_root, extent, count_wall, &census);
    float most = 0;
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    for (int row = 0; row < BLOCKS_A_SIDE; row++) {
        for (int column = 0; column < BLOCKS_A_SIDE; column++) {
            if (census.walls[row][column] <= most)
                continue;
            most = census.walls[row][column];
            middle = vec_mad(extent.low, (vec3){(float)column + 0.5F, 0, (float)row + 0.5F}, side);
        }
    }
    region busiest = region_around(middle, middle, max_f(side, SURVEY_FINE_SPAN) / 2);
    busiest = (region){vec_max(busiest.low, extent.low), vec_min(busiest.high, extent.high)};
    busiest.low.y = extent.low.y;
    busiest.high.y = extent.high.y;
    return side > SURVEY_FINE_SPAN ? survey_busiest(baked, busiest) : busiest;
}
