#include "server/cli/map/floor_raster.h"

#include <math.h>
#include <stdlib.h>

#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

enum { MOST_TILES_A_SIDE = 1024 };

#define STAIR_SURROUND 1.0F
#define LEVEL_FRINGE 0.7F // In height.

// Where two meet on a tile, the later one shows.
typedef enum {
    PAINT_NONE,
    PAINT_ELSEWHERE,
    PAINT_OTHER,
    PAINT_ACCESS, // Plus an access_kind.
    PAINTS = PAINT_ACCESS + ACCESS_KINDS
} paint;

static const char *const GROUPS[PAINTS] = {[PAINT_ELSEWHERE] = "other-level",
                                           [PAINT_OTHER] = "other-surfaces",
                                           [PAINT_ACCESS + ACCESS_NONE] = "not-reached",
                                           [PAINT_ACCESS + ACCESS_ONE_WAY] = "one-way",
                                           [PAINT_ACCESS + ACCESS_CROUCHING] = "crouching",
                                           [PAINT_ACCESS + ACCESS_UPRIGHT] = "upright"};

typedef void tile_marker(const panel *view, const place *here, float height, tile *marked);

static int index_along(float offset, float size) {
    return (int)floorf(offset / size);
}

static int at_most(int value, int most) {
    return value < most ? value : most;
}

static int at_least_zero(int value) {
    return value > 0 ? value : 0;
}

const tile *paving_at(const paving *floor, vec3 point) {
    vec3 offset = vec_sub(point, floor->corner);
    int column = at_most(index_along(offset.x, floor->tile_size), floor->columns - 1);
    int row = at_most(index_along(offset.z, floor->tile_size), floor->rows - 1);
    return &floor->tiles[at_least_zero(row) * floor->columns + at_least_zero(column)];
}

static void mark_place(paving *floor, const panel *view, const place *here, tile_marker *mark) {
    region extent = atlas_extent(view->chart, here->at);
    extent = region_around(extent.low, extent.high, -view->chart->cell_size / 2);
    vec3 low = vec_sub(extent.low, floor->corner);
    vec3 high = vec_sub(extent.high, floor->corner);
    float size = floor->tile_size;
    int last_column = at_most(index_along(high.x, size), floor->columns - 1);
    int last_row = at_most(index_along(high.z, size), floor->rows - 1);
    for (int row = at_least_zero(index_along(low.z, size)); row <= last_row; row++) {
        for (int column = at_least_zero(index_along(low.x, size)); column <= last_column;
             column++) {
            vec3 middle =
                vec_mad(floor->corner, (vec3){(float)column + 0.5F, 0, (float)row + 0.5F}, size);
            mark(view, here, incline_height(here->ground, middle),
                 &floor->tiles[row * floor->columns + column]);
        }
    }
}

// Takes in the places just beyond the level too, to show where its stairs and ramps lead.
static void mark_level(paving *floor, const panel *view, tile_marker *mark) {
    for (uint32_t id = 1; id <= view->chart->places.count; id++) {
        const place *here = atlas_place(view->chart, id);
        float height = here->ground.point.y;
        if (!here->spare && height >= view->shown->bottom - LEVEL_FRINGE &&
            height < view->shown->top + LEVEL_FRINGE)
            mark_place(floor, view, here, mark);
    }
}

static void mark_height(const panel *view, const place *here, float height, tile *marked) {
    if (here->role != ROLE_OTHER && level_holds(view->shown, here->ground.point.y))
        marked->floor = min_f(marked->floor, height);
}

static paint paint_of(const panel *view, const place *here, float above_floor) {
    bool in_view = abs_f(above_floor) <= PANEL_CUT_HEIGHT;
    bool reached = here->access != ACCESS_NONE;
    if (!level_holds(view->shown, here->ground.point.y))
        return in_view && reached ? PAINT_ELSEWHERE : PAINT_NONE;
    if (here->role == ROLE_OTHER)
        return in_view ? PAINT_OTHER : PAINT_NONE;
    return PAINT_ACCESS + here->access;
}

static void mark_paint(const panel *view, const place *here, float height, tile *marked) {
    paint own = paint_of(view, here, height - marked->floor);
    if (own > marked->paint)
        marked->paint = (uint8_t)own;
}

// Gives each tile with no floor the height of the nearest that has one. A stair's height carries
// only so far, and then gives way to that of the level.
static void spread_heights(paving *floor, float usual) {
    tile *tiles = floor->tiles;
    int columns = floor->columns;
    int total = columns * floor->rows;
    int *queue = memory_zeroed(total, sizeof *queue);
    int count = 0;
    for (int i = 0; i < total; i++)
        if (tiles[i].floor < INFINITY)
            queue[count++] = i;
    if (count == 0)
        tiles[queue[count++]].floor = usual;
    floor->lowest = floor->highest = tiles[queue[0]].floor;
    for (int next = 0, ring = 0, ring_end = count; next < count; next++) {
        if (next == ring_end) {
            ring++;
            ring_end = count;
        }
        int at = queue[next];
        if ((float)ring * floor->tile_size > STAIR_SURROUND &&
            abs_f(tiles[at].floor - usual) < ATLAS_UPRIGHT_HEIGHT)
            tiles[at].floor = usual;
        floor->lowest = min_f(floor->lowest, tiles[at].floor);
        floor->highest = max_f(floor->highest, tiles[at].floor);
        const int beside[] = {at % columns ? at - 1 : at, (at + 1) % columns ? at + 1 : at,
                              at - columns, at + columns};
        for (int k = 0; k < 4; k++) {
            if (beside[k] >= 0 && beside[k] < total && tiles[beside[k]].floor == INFINITY) {
                tiles[beside[k]].floor = tiles[at].floor;
                queue[count++] = beside[k];
            }
        }
    }
    free(queue);
}

// Widens low floor by a tile. Feet overhang a platform but keep clear of its side, so the nearest
// floor to that side is the platform's top, from where it would not be cut.
static void widen_low_ground(paving *floor) {
    int total = floor->columns * floor->rows;
    tile *tiles = floor->tiles;
    const int strides[] = {1, floor->columns};
    for (int k = 0; k < 2; k++) {
        int stride = strides[k];
        for (int i = 0; i + stride < total; i++)
            if (k || (i + 1) % floor->columns)
                tiles[i].floor = min_f(tiles[i].floor, tiles[i + stride].floor);
        for (int i = total - 1; i >= stride; i--)
            if (k || i % floor->columns)
                tiles[i].floor = min_f(tiles[i].floor, tiles[i - stride].floor);
    }
}

paving paving_lay(const panel *view) {
    const atlas *chart = view->chart;
    vec3 span = vec_sub(view->window.high, view->window.low);
    float size = chart->cell_size;
    while (max_f(span.x, span.z) > size * MOST_TILES_A_SIDE)
        size *= 2;
    // Tiles line up with the atlas's squares.
    paving floor = {
        .corner = {chart->min_x + size * floorf((view->window.low.x - chart->min_x) / size), 0,
                   chart->min_z + size * floorf((view->window.low.z - chart->min_z) / size)},
        .tile_size = size,
        .columns = 2 + index_along(span.x, size),
        .rows = 2 + index_along(span.z, size)};
    floor.tiles = memory_zeroed((size_t)floor.columns * floor.rows, sizeof *floor.tiles);
    for (int i = 0; i < floor.columns * floor.rows; i++)
        floor.tiles[i].floor = INFINITY;
    mark_level(&floor, view, mark_height);
    spread_heights(&floor, view->shown->height);
    mark_level(&floor, view, mark_paint);
    int reach = 1 + (int)(chart->baked->walk.radius / size);
    for (int i = 0; i < reach; i++)
        widen_low_ground(&floor);
    return floor;
}

// How many of up to `most` tiles, from the first, have this paint and are not yet drawn.
static int run_length(const tile *tiles, const bool *drawn, int most, unsigned own) {
    int length = 0;
    while (length < most && tiles[length].paint == own && !drawn[length])
        length++;
    return length;
}

// One path of rectangles, so that no seams show between them.
static void draw_paint(const paving *floor, FILE *out, unsigned own) {
    int columns = floor->columns;
    int total = columns * floor->rows;
    bool *drawn = memory_zeroed(total, sizeof *drawn);
    for (int at = 0; at < total; at++) {
        int width = run_length(floor->tiles + at, drawn + at, columns - at % columns, own);
        if (width == 0)
            continue;
        int height = 0;
        for (int row = at;
             row < total && run_length(floor->tiles + row, drawn + row, width, own) == width;
             row += columns, height++)
            for (int i = row; i < row + width; i++)
                drawn[i] = true;
        fprintf(out, "M%d %dh%dv%dh-%dz", at % columns, at / columns, width, height, width);
    }
    free(drawn);
}

void paving_draw(const paving *floor, const panel *view) {
    pixel corner = panel_pixel(view, floor->corner);
    for (unsigned own = PAINT_NONE + 1; own < PAINTS; own++) {
        svg_group(view->out, view->number, GROUPS[own]);
        fprintf(view->out, "<path transform=\"translate(%.2f %.2f) scale(%g)\" d=\"", corner.x,
                corner.y, floor->tile_size * view->scale);
        draw_paint(floor, view->out, own);
        fputs("\"/>\n", view->out);
        svg_end_group(view->out);
    }
}
