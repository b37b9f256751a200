#include "server/cli/map/section.h"

#include <math.h>
#include <stdlib.h>

#include "scene/reach/faces.h"
#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

// ---- Line sets
//
// Collects any number of line segments, and draws a bounded number that look the same.
//
// Ends are snapped to a lattice, and segments along one line are joined. While too many are left,
// the lattice is made twice as coarse.

typedef struct {
    list lines;
    size_t budget;
    float spacing; // Of the lattice, in pixels.
} line_set;

#define FINEST_SPACING 0.25F
#define VISIBLE_SPACING 1.0F

// So many times the budget are gathered between two sorts.
enum { SLACK = 4 };

// `count` steps of (dx, dy) from (x, y). The step is the shortest that there is, and leads right
// or straight down, so that all segments of one line have the same.
typedef struct {
    int x, y, dx, dy, count;
} line_run;

static line_run run_between(int x0, int y0, int x1, int y1) {
    if (x1 < x0 || (x1 == x0 && y1 < y0))
        return run_between(x1, y1, x0, y0);
    int divisor = x1 - x0;
    for (int rest = abs(y1 - y0); rest;) {
        int next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return divisor ? (line_run){x0, y0, (x1 - x0) / divisor, (y1 - y0) / divisor, divisor}
                   : (line_run){0};
}

static int compare_lines(const line_run *a, const line_run *b) {
    if (a->dx != b->dx || a->dy != b->dy)
        return a->dx != b->dx ? a->dx - b->dx : a->dy - b->dy;
    return (a->x - b->x) * a->dy - (a->y - b->y) * a->dx;
}

// How many steps after the start of `b` that of `a` is, on the same line.
static int steps_after(const line_run *a, const line_run *b) {
    return a->dx ? (a->x - b->x) / a->dx : a->y - b->y;
}

static int compare(const void *a, const void *b) {
    int lines = compare_lines(a, b);
    return lines ? lines : steps_after(a, b);
}

static void join(list *lines) {
    line_run *all = lines->items;
    if (lines->count == 0)
        return;
    qsort(all, lines->count, sizeof *all, compare);
    size_t kept = 0;
    for (const line_run *next = all; next < all + lines->count; next++) {
        line_run *last = &all[kept ? kept - 1 : 0];
        if (kept && compare_lines(next, last) == 0 && steps_after(next, last) <= last->count) {
            int end = steps_after(next, last) + next->count;
            last->count = end > last->count ? end : last->count;
        } else if (next->count > 0) {
            all[kept++] = *next;
        }
    }
    lines->count = kept;
}

static void thin(line_set *set) {
    for (join(&set->lines); set->lines.count > set->budget; join(&set->lines)) {
        set->spacing *= 2;
        for (size_t i = 0; i < set->lines.count; i++) {
            line_run *line = (line_run *)set->lines.items + i;
            *line = run_between(line->x / 2, line->y / 2, (line->x + line->dx * line->count) / 2,
                                (line->y + line->dy * line->count) / 2);
        }
    }
}

// Coarsening goes through the finest lattice, so that an end snaps alike before and after it.
static int snapped(const line_set *set, float coordinate) {
    return (int)lroundf(coordinate / FINEST_SPACING) / (int)(set->spacing / FINEST_SPACING);
}

// The ends are within the panel, or close to it.
static void line_set_add(line_set *set, pixel from, pixel to) {
    line_run line = run_between(snapped(set, from.x), snapped(set, from.y), snapped(set, to.x),
                                snapped(set, to.y));
    if (line.count == 0)
        return;
    memory_require(list_push(&set->lines, &line));
    if (set->lines.count > SLACK * set->budget)
        thin(set);
}

// Writes one path, and releases the set. Returns false if detail was lost that an eye could see.
static bool line_set_finish(line_set *set, FILE *out) {
    thin(set);
    double spacing = set->spacing;
    double middle = (spacing - FINEST_SPACING) / 2; // Of what was rounded down to one point.
    fputs("<path d=\"", out);
    for (size_t i = 0; i < set->lines.count; i++) {
        const line_run *line = (const line_run *)set->lines.items + i;
        fprintf(out, "M%g %gl%g %g", line->x * spacing + middle, line->y * spacing + middle,
                line->dx * line->count * spacing, line->dy * line->count * spacing);
    }
    fputs("\"/>\n", out);
    list_free(&set->lines);
    return spacing <= VISIBLE_SPACING;
}

// ---- The cut

// The cut rises in terraces this high. Floor a little over the level's height counts as on it.
#define TERRACE 0.125F
#define TERRACE_SLACK 0.03F

// A second cut, just too high to step onto, outlines furniture of any shape.
#define LOW_CUT_MARGIN 0.04F

// The level top edge of a tread, a kerb or a table: at least this long, over a side this tall, and
// at most this far under the floor.
#define LEDGE_LENGTH 0.25F
#define LEDGE_HEIGHT 0.015F
#define LEDGE_DEPTH 0.6F
#define JOINT_WIDTH 0.05F

// Tiles crossed for each line of the budget. Only a great many huge triangles come near it.
enum { WORK_PER_LINE = 2000 };

typedef enum { PEN_LOW, PEN_WALL, PEN_COLLIDER, PENS } pen;

static const char *const GROUPS[PENS] = {"low-edges", "walls", "box-colliders"};

typedef struct {
    const panel *panel;
    const floor_raster *raster;
    line_set pens[PENS];
    pen heavy, light; // For the present obstacle.
    int64_t work_left;
    deadline time;
} section_cut;

static int terrace_of(const section_cut *section, float floor) {
    return (int)ceilf((floor - section->panel->shown->height - TERRACE_SLACK) / TERRACE);
}

// Narrows the shares of a motion from `from` to those between `low` and `high`.
static void narrow(float from, float motion, float low, float high, float shares[2]) {
    if (motion != 0) {
        shares[0] = max_f(shares[0], ((motion > 0 ? low : high) - from) / motion);
        shares[1] = min_f(shares[1], ((motion > 0 ? high : low) - from) / motion);
    } else if (from < low || from > high) {
        shares[1] = -1;
    }
}

// Shortens a segment to its part in the window. Returns false if there is none.
static bool crop(region window, vec3 ends[2]) {
    vec3 way = vec_sub(ends[1], ends[0]);
    float shares[2] = {0, 1};
    narrow(ends[0].x, way.x, window.low.x, window.high.x, shares);
    narrow(ends[0].z, way.z, window.low.z, window.high.z, shares);
    ends[1] = vec_mad(ends[0], way, shares[1]);
    ends[0] = vec_mad(ends[0], way, shares[0]);
    return shares[0] < shares[1];
}

static void draw(section_cut *section, pen used, vec3 from, vec3 to) {
    line_set_add(&section->pens[used], panel_pixel(section->panel, from),
                 panel_pixel(section->panel, to));
}

// The share of a motion at which it next crosses a side of a tile, after the share `done`.
static float next_side(float offset, float motion, float size, float done) {
    float tiles = (offset + motion * done) / size;
    float side = motion > 0 ? floorf(tiles + 0.01F) + 1 : ceilf(tiles - 0.01F) - 1;
    return motion != 0 ? (side * size - offset) / motion : 1;
}

// Draws the parts of a segment that are over this terrace.
static void draw_over(section_cut *section, pen used, vec3 ends[2], int terrace) {
    if (!crop(section->panel->window, ends))
        return;
    const floor_raster *raster = section->raster;
    vec3 offset = vec_sub(ends[0], raster->corner);
    vec3 way = vec_sub(ends[1], ends[0]);
    float start = 0;
    float done = 0;
    while (done < 1 && section->work_left-- > 0) {
        float next = min_f(min_f(next_side(offset.x, way.x, raster->tile_size, done),
                                 next_side(offset.z, way.z, raster->tile_size, done)),
                           1);
        vec3 middle = vec_mad(ends[0], way, (done + next) / 2);
        if (terrace_of(section, floor_raster_at(raster, middle)->floor) != terrace) {
            if (start < done)
                draw(section, used, vec_mad(ends[0], way, start), vec_mad(ends[0], way, done));
            start = next;
        }
        done = next;
    }
    if (start < done)
        draw(section, used, vec_mad(ends[0], way, start), vec_mad(ends[0], way, done));
}

static void cut(section_cut *section, const face *face, pen used, float above_floor) {
    region extent = face_extent(face);
    int first = terrace_of(section, max_f(section->raster->lowest, extent.low.y - above_floor));
    int last = terrace_of(section, min_f(section->raster->highest, extent.high.y - above_floor));
    for (int terrace = first; terrace <= last && section->work_left-- > 0; terrace++) {
        float height = section->panel->shown->height + (float)terrace * TERRACE + above_floor;
        vec3 ends[3];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            vec3 a = face->corner[k];
            vec3 b = face->corner[(k + 1) % 3];
            if ((a.y > height) != (b.y > height))
                ends[count++] = vec_lerp(a, b, (height - a.y) / (b.y - a.y));
        }
        if (count == 2)
            draw_over(section, used, ends, terrace);
    }
}

static bool meets_ray(const section_cut *section, vec3 over, float up, float down) {
    mesh_bvh statics = baked_statics(section->panel->scene->baked, FILTER_BODY);
    mesh_hit hits[2];
    return bvh_line(&statics, vec_raise(over, LEDGE_HEIGHT / 2), (vec3){0, 1, 0}, up, down, hits);
}

// Whether an edge shows from the cut. The walls of the storey below do not, under their ceiling,
// and neither does the joint between two slabs.
static bool is_in_view(const section_cut *section, vec3 point, vec3 across) {
    float above = point.y - floor_raster_at(section->raster, point)->floor;
    return above >= -LEDGE_DEPTH && above <= PANEL_CUT_HEIGHT &&
           !meets_ray(section, point, PANEL_CUT_HEIGHT - above, 0) &&
           !(meets_ray(section, vec_mad(point, across, JOINT_WIDTH), 0, LEDGE_HEIGHT) &&
             meets_ray(section, vec_mad(point, across, -JOINT_WIDTH), 0, LEDGE_HEIGHT));
}

static void draw_ledge(section_cut *section, const face *face) {
    if (abs_f(face->normal.y) > 0.3F)
        return;
    for (int k = 0; k < 3; k++) {
        vec3 ends[2] = {face->corner[k], face->corner[(k + 1) % 3]};
        float length = vec_distance(ends[0], ends[1]);
        if (length >= LEDGE_LENGTH && abs_f(ends[0].y - ends[1].y) < length / 100 &&
            min_f(ends[0].y, ends[1].y) - face->corner[(k + 2) % 3].y >= LEDGE_HEIGHT &&
            crop(section->panel->window, ends) &&
            is_in_view(section, vec_lerp(ends[0], ends[1], 0.5F), vec_level(face->normal)))
            draw(section, section->light, ends[0], ends[1]);
    }
}

static bool draw_face(const face *face, void *context) {
    section_cut *section = context;
    // A hillside is no wall, though the cut may meet it.
    if (abs_f(face->normal.y) >= section->panel->scene->baked->min_up)
        return true;
    cut(section, face, section->heavy, PANEL_CUT_HEIGHT);
    cut(section, face, section->light, section->panel->scene->baked->walk.step + LOW_CUT_MARGIN);
    draw_ledge(section, face);
    if (deadline_has_passed(&section->time))
        section->work_left = 0;
    return section->work_left > 0;
}

bool section_draw(const panel *panel, const floor_raster *raster) {
    const baked_scene *baked = panel->scene->baked;
    section_cut section = {.panel = panel,
                           .raster = raster,
                           .work_left = WORK_PER_LINE * (int64_t)panel->budget,
                           .time = deadline_in(panel->seconds)};
    for (pen used = 0; used < PENS; used++)
        section.pens[used] = (line_set){LIST_OF(line_run), panel->budget, FINEST_SPACING};
    region space = panel->window;
    space.low.y = raster->lowest - LEDGE_DEPTH;
    space.high.y = raster->highest + PANEL_CUT_HEIGHT + TERRACE;

    const obstacle *obstacles = baked_at(baked, baked->obstacles);
    for (const obstacle *next = obstacles; next < obstacles + baked->obstacles.count; next++) {
        // What is inside a `box` collider stops no body, and so is no wall.
        section.light = next->filters == FILTER_BODY ? PEN_COLLIDER : PEN_LOW;
        section.heavy = next->filters == FILTER_ALL ? PEN_WALL : section.light;
        if (section.work_left > 0 && upright_overlaps(&next->box, space))
            faces_under(baked, next->tree.child, space, draw_face, &section);
    }
    bool whole = section.work_left > 0;
    for (pen used = 0; used < PENS; used++) {
        svg_group(panel->out, panel->number, GROUPS[used]);
        whole &= line_set_finish(&section.pens[used], panel->out);
        svg_end_group(panel->out);
    }
    return whole;
}
