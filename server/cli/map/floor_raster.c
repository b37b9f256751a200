#include "server/cli/map/floor_raster.h"

#include <math.h>
#include <stdlib.h>

#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

// A scene of many levels has half as many in each panel.
enum { MOST_TILES_A_SIDE = 1024, MANY_LEVELS = 6 };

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

typedef void tile_visitor(const panel *panel, const nav_node *node, float height, tile *target);

static int index_along(float offset, float size) {
    return (int)floorf(offset / size);
}

static int at_most(int value, int most) {
    return value < most ? value : most;
}

static int at_least_zero(int value) {
    return value > 0 ? value : 0;
}

const tile *floor_raster_at(const floor_raster *raster, vec3 point) {
    vec3 offset = vec_sub(point, raster->corner);
    int column = at_most(index_along(offset.x, raster->tile_size), raster->columns - 1);
    int row = at_most(index_along(offset.z, raster->tile_size), raster->rows - 1);
    return &raster->tiles[at_least_zero(row) * raster->columns + at_least_zero(column)];
}

static void visit_node(floor_raster *raster, const panel *panel, const nav_node *node,
                       tile_visitor *visit) {
    region extent = nav_grid_extent(panel->nav, node->at);
    extent = region_around(extent.low, extent.high, -panel->nav->cell_size / 2);
    vec3 low = vec_sub(extent.low, raster->corner);
    vec3 high = vec_sub(extent.high, raster->corner);
    float size = raster->tile_size;
    int last_column = at_most(index_along(high.x, size), raster->columns - 1);
    int last_row = at_most(index_along(high.z, size), raster->rows - 1);
    for (int row = at_least_zero(index_along(low.z, size)); row <= last_row; row++) {
        for (int column = at_least_zero(index_along(low.x, size)); column <= last_column;
             column++) {
            vec3 middle =
                vec_mad(raster->corner, (vec3){(float)column + 0.5F, 0, (float)row + 0.5F}, size);
            visit(panel, node, ground_plane_height(node->ground, middle),
                  &raster->tiles[row * raster->columns + column]);
        }
    }
}

// Takes in the nodes just beyond the level too, to show where its stairs and ramps lead.
static void visit_level(floor_raster *raster, const panel *panel, tile_visitor *visit) {
    for (uint32_t id = 1; id <= panel->nav->nodes.count; id++) {
        const nav_node *node = nav_grid_node(panel->nav, id);
        float height = node->ground.point.y;
        if (!node->duplicate && height >= panel->shown->bottom - LEVEL_FRINGE &&
            height < panel->shown->top + LEVEL_FRINGE)
            visit_node(raster, panel, node, visit);
    }
}

static void set_height(const panel *panel, const nav_node *node, float height, tile *target) {
    if (node->role != NAV_OTHER && level_holds(panel->shown, node->ground.point.y))
        target->floor = min_f(target->floor, height);
}

static paint paint_of(const panel *panel, const nav_node *node, float above_floor) {
    bool in_view = abs_f(above_floor) <= PANEL_CUT_HEIGHT;
    bool reached = node->access != ACCESS_NONE;
    if (!level_holds(panel->shown, node->ground.point.y))
        return in_view && reached ? PAINT_ELSEWHERE : PAINT_NONE;
    if (node->role == NAV_OTHER)
        return in_view ? PAINT_OTHER : PAINT_NONE;
    return PAINT_ACCESS + node->access;
}

static void set_paint(const panel *panel, const nav_node *node, float height, tile *target) {
    paint own = paint_of(panel, node, height - target->floor);
    if (own > target->paint)
        target->paint = (uint8_t)own;
}

// Gives each tile with no floor the height of the nearest that has one. A stair's height carries
// only so far, and then gives way to that of the level.
static void spread_heights(floor_raster *raster, float usual) {
    tile *tiles = raster->tiles;
    int columns = raster->columns;
    int total = columns * raster->rows;
    int *queue = memory_zeroed(total, sizeof *queue);
    int count = 0;
    for (int i = 0; i < total; i++)
        if (tiles[i].floor < INFINITY)
            queue[count++] = i;
    if (count == 0)
        tiles[queue[count++]].floor = usual;
    raster->lowest = raster->highest = tiles[queue[0]].floor;
    for (int next = 0, ring = 0, ring_end = count; next < count; next++) {
        if (next == ring_end) {
            ring++;
            ring_end = count;
        }
        int at = queue[next];
        if ((float)ring * raster->tile_size > STAIR_SURROUND &&
            abs_f(tiles[at].floor - usual) < NAV_UPRIGHT_HEIGHT)
            tiles[at].floor = usual;
        raster->lowest = min_f(raster->lowest, tiles[at].floor);
        raster->highest = max_f(raster->highest, tiles[at].floor);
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
static void widen_low_ground(floor_raster *raster) {
    int total = raster->columns * raster->rows;
    tile *tiles = raster->tiles;
    const int strides[] = {1, raster->columns};
    for (int k = 0; k < 2; k++) {
        int stride = strides[k];
        for (int i = 0; i + stride < total; i++)
            if (k || (i + 1) % raster->columns)
                tiles[i].floor = min_f(tiles[i].floor, tiles[i + stride].floor);
        for (int i = total - 1; i >= stride; i--)
            if (k || i % raster->columns)
                tiles[i].floor = min_f(tiles[i].floor, tiles[i - stride].floor);
    }
}

floor_raster floor_raster_create(const panel *panel) {
    const nav_grid *nav = panel->nav;
    vec3 span = vec_sub(panel->window.high, panel->window.low);
    float size = nav->cell_size;
    float most = MOST_TILES_A_SIDE / (panel->all->count > MANY_LEVELS ? 2.0F : 1.0F);
    while (max_f(span.x, span.z) > size * most)
        size *= 2;
    // Tiles line up with the navigation grid's squares.
    floor_raster raster = {
        .corner = {nav->min_x + size * floorf((panel->window.low.x - nav->min_x) / size), 0,
                   nav->min_z + size * floorf((panel->window.low.z - nav->min_z) / size)},
        .tile_size = size,
        .columns = 2 + index_along(span.x, size),
        .rows = 2 + index_along(span.z, size)};
    raster.tiles = memory_zeroed((size_t)raster.columns * raster.rows, sizeof *raster.tiles);
    for (int i = 0; i < raster.columns * raster.rows; i++)
        raster.tiles[i].floor = INFINITY;
    visit_level(&raster, panel, set_height);
    spread_heights(&raster, panel->shown->height);
    visit_level(&raster, panel, set_paint);
    int reach = 1 + (int)(nav->baked->walk.radius / size);
    for (int i = 0; i < reach; i++)
        widen_low_ground(&raster);
    return raster;
}

// How many of up to `most` tiles, from the first, have this paint and are not yet drawn.
static int run_length(const tile *tiles, const bool *drawn, int most, unsigned own) {
    int length = 0;
    while (length < most && tiles[length].paint == own && !drawn[length])
        length++;
    return length;
}

// One path of rectangles, so that no seams show between them.
static void draw_paint(const floor_raster *raster, FILE *out, unsigned own) {
    int columns = raster->columns;
    int total = columns * raster->rows;
    bool *drawn = memory_zeroed(total, sizeof *drawn);
    for (int at = 0; at < total; at++) {
        int width = run_length(raster->tiles + at, drawn + at, columns - at % columns, own);
        if (width == 0)
            continue;
        int height = 0;
        for (int row = at;
             row < total && run_length(raster->tiles + row, drawn + row, width, own) == width;
             row += columns, height++)
            for (int i = row; i < row + width; i++)
                drawn[i] = true;
        fprintf(out, "M%d %dh%dv%dh-%dz", at % columns, at / columns, width, height, width);
    }
    free(drawn);
}

void floor_raster_draw(const floor_raster *raster, const panel *panel) {
    pixel corner = panel_pixel(panel, raster->corner);
    for (unsigned own = PAINT_NONE + 1; own < PAINTS; own++) {
        svg_group(panel->out, panel->number, GROUPS[own]);
        fprintf(panel->out, "<path transform=\"translate(%.2f %.2f) scale(%g)\" d=\"", corner.x,
                corner.y, raster->tile_size * panel->scale);
        draw_paint(raster, panel->out, own);
        fputs("\"/>\n", panel->out);
        svg_end_group(panel->out);
    }
}
