#include "scene/bake/floor.h"

#include <stdlib.h>

#include "collision/body.h"
#include "scene/list.h"
#include "scene/progress.h"

enum { MOST_COLUMNS_A_SIDE = 128, MOST_STOREYS = 32 };

#define LEAST_SPACING 0.25F
#define STANDING_HEIGHT 1.9F
#define CHEST_HEIGHT 1.2F
#define WALL_RANGE 8.0F // A spot with walls this near is inside something.
#define ELBOW_ROOM 0.8F

// A place where a body can stand.
typedef struct {
    vec3 feet;
    float worth;
    uint32_t joined; // Toward the spot that stands for its whole floor.
    float floor_worth;
} spot;

typedef struct {
    const baked_scene *baked;
    surface statics;
    region extent;
    float spacing;
    uint32_t columns, rows;
    list spots;
    uint32_t *firsts; // Where each column's spots begin.
} survey;

static float free_distance(const survey *site, vec3 from, vec3 direction, float most) {
    surface_hit hits[2];
    return surface_line(&site->statics, from, direction, most, 0, hits) & 1 ? hits[0].distance
                                                                            : most;
}

static vec3 heading(int eighth) {
    return quat_rotate(quat_about((vec3){0, 1, 0}, (float)eighth * VEC_PI / 4), (vec3){0, 0, -1});
}

static float worth_of(const survey *site, const surface_hit *ground) {
    const packet *triangles = &site->statics.packets[ground->triangle / PACKET_SIZE];
    bool faces_up = triangles->normal[1][ground->triangle % PACKET_SIZE] > 0;
    float walls = 0.1F;
    for (int eighth = 0; eighth < 8; eighth += 2)
        if (free_distance(site, vec_raise(ground->point, CHEST_HEIGHT), heading(eighth),
                          WALL_RANGE) < WALL_RANGE)
            walls += 1;
    return faces_up ? walls : walls / 20;
}

static bool survey_column(survey *site, vec3 from) {
    surface_hit hits[2];
    for (int storey = 0; storey < MOST_STOREYS; storey++) {
        float depth = from.y - site->extent.low.y + 1;
        if (!(surface_line(&site->statics, from, (vec3){0, -1, 0}, depth, 0, hits) & 1))
            break;
        from = vec_raise(hits[0].point, -site->baked->walk.step - 0.05F);
        if (hits[0].normal.y < site->baked->min_up ||
            !body_fits(site->baked, hits[0].point,
                       max_f(STANDING_HEIGHT, body_min_height(&site->baked->walk))))
            continue;
        spot *added = list_add(&site->spots, 1);
        if (!added)
            return false;
        *added =
            (spot){hits[0].point, worth_of(site, &hits[0]), (uint32_t)site->spots.count - 1, 0};
    }
    return true;
}

static uint32_t floor_of(spot *spots, uint32_t index) {
    while (spots[index].joined != index)
        index = spots[index].joined = spots[spots[index].joined].joined;
    return index;
}

static void join_columns(survey *site, uint32_t here, uint32_t there) {
    spot *spots = site->spots.items;
    float most_rise = site->baked->walk.step + site->spacing * 0.7F;
    for (uint32_t a = site->firsts[here]; a < site->firsts[here + 1]; a++) {
        for (uint32_t b = site->firsts[there]; b < site->firsts[there + 1]; b++) {
            vec3 way = vec_sub(spots[b].feet, spots[a].feet);
            float length = vec_length(way);
            if (abs_f(way.y) <= most_rise &&
                free_distance(site, vec_raise(spots[a].feet, CHEST_HEIGHT),
                              vec_scale(way, 1 / length), length) == length)
                spots[floor_of(spots, a)].joined = floor_of(spots, b);
        }
    }
}

static bool survey_all(survey *site) {
    for (uint32_t column = 0; column < site->columns * site->rows; column++) {
        uint32_t row = column / site->columns;
        progress_report("finding a spawn", row, site->rows);
        vec3 offset = {(float)(column % site->columns) + 0.5F, 0, (float)row + 0.5F};
        vec3 top = vec_mad(site->extent.low, offset, site->spacing);
        top.y = site->extent.high.y + 1;
        if (!survey_column(site, top))
            return false;
        site->firsts[column + 1] = (uint32_t)site->spots.count;
        if (column % site->columns > 0)
            join_columns(site, column, column - 1);
        if (row > 0)
            join_columns(site, column, column - site->columns);
    }
    return true;
}

static uint32_t main_floor(spot *spots, uint32_t count) {
    uint32_t best = floor_of(spots, 0);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t floor = floor_of(spots, i);
        spots[floor].floor_worth += spots[i].worth;
        best = spots[floor].floor_worth > spots[best].floor_worth ? floor : best;
    }
    return best;
}

static vec3 best_spot(survey *site) {
    spot *spots = site->spots.items;
    uint32_t count = (uint32_t)site->spots.count;
    uint32_t floor = main_floor(spots, count);
    vec3 middle = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++)
        if (floor_of(spots, i) == floor)
            middle = vec_mad(middle, spots[i].feet, spots[i].worth / spots[floor].floor_worth);

    vec3 best = spots[floor].feet;
    float least = 1e30F;
    for (uint32_t i = 0; i < count; i++) {
        if (floor_of(spots, i) != floor)
            continue;
        // Height counts for more than distance, so that the top of a bed loses to the floor.
        vec3 apart = vec_sub(spots[i].feet, middle);
        float cost = vec_length(vec_level(apart)) + 10 * abs_f(apart.y);
        vec3 chest = vec_raise(spots[i].feet, CHEST_HEIGHT);
        if (cost < least && surface_overlaps(&site->statics, (capsule){chest, chest, ELBOW_ROOM}))
            cost += 1000;
        if (cost < least) {
            least = cost;
            best = spots[i].feet;
        }
    }
    return best;
}

static float best_yaw(const survey *site, vec3 feet) {
    int best = 0;
    float longest = 0;
    for (int eighth = 0; eighth < 8; eighth++) {
        float view =
            free_distance(site, vec_raise(feet, CHEST_HEIGHT), heading(eighth), 3 * WALL_RANGE);
        if (view > longest) {
            longest = view;
            best = eighth;
        }
    }
    return (float)best * VEC_PI / 4;
}

floor_result floor_find_spawn(const baked_scene *baked, region extent, spawn_point *spawn) {
    vec3 size = vec_sub(extent.high, extent.low);
    float spacing = max_f(LEAST_SPACING, max_f(size.x, size.z) / MOST_COLUMNS_A_SIDE);
    survey site = {.baked = baked,
                   .statics = baked_statics(baked, LAYER_BODY),
                   .extent = extent,
                   .spacing = spacing,
                   .columns = 1 + (uint32_t)(size.x / spacing),
                   .rows = 1 + (uint32_t)(size.z / spacing),
                   .spots = LIST_OF(spot)};
    site.firsts = calloc((size_t)site.columns * site.rows + 1, sizeof *site.firsts);
    floor_result result = FLOOR_NO_MEMORY;
    if (site.firsts && survey_all(&site))
        result = site.spots.count > 0 ? FLOOR_FOUND : FLOOR_NONE;
    if (result == FLOOR_FOUND) {
        spawn->feet = best_spot(&site);
        spawn->yaw = best_yaw(&site, spawn->feet);
    }
    free(site.firsts);
    list_free(&site.spots);
    return result;
}
