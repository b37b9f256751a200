#include "server/cli/map/overlays.h"

#include <math.h>
#include <stdlib.h>

#include "server/cli/map/floor_raster.h"
#include "server/cli/map/panel.h"
#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

// ---- The index

#define LEAST_GRID_PIXELS 8.0F

// More would hide the plan under them.
enum { MOST_BOXES = 1000 };

unsigned index_draw_grid(const panel *view) {
    ground_grid grid = view->loaded->baked->grid;
    unsigned every = 1;
    while ((float)every * grid.cell_size * view->scale < LEAST_GRID_PIXELS)
        every *= 2;
    pixel first = panel_pixel(view, (vec3){grid.min_x, 0, grid.min_z});
    pixel size = panel_size(view);
    float cell = grid.cell_size * view->scale;
    pixel low = {max_f(first.x, 0), max_f(first.y, 0)};
    pixel high = {min_f(first.x + cell * (float)grid.columns, size.x),
                  min_f(first.y + cell * (float)grid.rows, size.y)};
    svg_group(view->out, view->number, "grid");
    fputs("<path d=\"", view->out);
    for (uint32_t i = 0; i <= grid.columns || i <= grid.rows; i += every) {
        pixel at = {first.x + cell * (float)i, first.y + cell * (float)i};
        if (at.x >= low.x && at.x <= high.x)
            fprintf(view->out, "M%.1f %.1fV%.1f", at.x, low.y, high.y);
        if (at.y >= low.y && at.y <= high.y)
            fprintf(view->out, "M%.1f %.1fH%.1f", low.x, at.y, high.x);
    }
    fputs("\"/>\n", view->out);
    svg_end_group(view->out);
    return every;
}

static int larger_first(const void *a, const void *b) {
    const upright_box *first = a, *second = b;
    float difference = (second->half.x + second->half.z) - (first->half.x + first->half.z);
    return (difference > 0) - (difference < 0);
}

static void draw_box(const panel *view, const upright_box *box) {
    static const unsigned AROUND[] = {0, 1, 5, 4};
    for (int k = 0; k < 4; k++) {
        pixel corner = panel_pixel(view, upright_corner(box, AROUND[k]));
        fprintf(view->out, "%c%.1f %.1f", k ? 'L' : 'M', corner.x, corner.y);
    }
    fputc('z', view->out);
}

box_count index_draw_boxes(const panel *view, const paving *floor) {
    const baked_scene *baked = view->loaded->baked;
    const obstacle *obstacles = baked_at(baked, baked->obstacles);
    upright_box *boxes = memory_zeroed(baked->obstacles.count + 1, sizeof *boxes);
    box_count count = {0};
    for (const obstacle *next = obstacles; next < obstacles + baked->obstacles.count; next++) {
        region space = view->window;
        float ground = paving_at(floor, next->box.centre)->floor;
        space.low.y = ground + baked->walk.step;
        space.high.y = ground + ATLAS_UPRIGHT_HEIGHT;
        if ((next->layers & LAYER_BODY) && upright_overlaps(&next->box, space))
            boxes[count.total++] = next->box;
    }
    qsort(boxes, count.total, sizeof *boxes, larger_first);
    svg_group(view->out, view->number, "upright-boxes");
    fputs("<path d=\"", view->out);
    for (; count.drawn < count.total && count.drawn < MOST_BOXES; count.drawn++)
        draw_box(view, &boxes[count.drawn]);
    fputs("\"/>\n", view->out);
    svg_end_group(view->out);
    free(boxes);
    return count;
}

// ---- Rulers

#define LEAST_TICK_PIXELS 70.0

// The least of 1, 2, 5, 10 and so on metres that is far enough between two ticks.
static double tick_length(const panel *view) {
    double least = LEAST_TICK_PIXELS / view->scale;
    double power = pow(10, floor(log10(least)));
    double factor = least / power;
    return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

static void draw_ticks(const panel *view, bool across) {
    const double *origin = view->loaded->origin;
    double start = across ? origin[0] + view->window.low.x : origin[2] + view->window.low.z;
    pixel size = panel_size(view);
    double length = tick_length(view);
    for (int i = 0;; i++) {
        double value = (ceil(start / length) + i) * length + 0.0;
        double at = (value - start) * view->scale;
        if (at > (across ? size.x : size.y))
            break;
        if (across) {
            fprintf(view->out, "<path d=\"M%.1f %.1fv5\"/>", at, size.y);
            svg_label(view->out, "middle", at, size.y + 17, "%.12g", value);
        } else {
            fprintf(view->out, "<path d=\"M0 %.1fh-5\"/>", at);
            svg_label(view->out, "end", -8, at + 4, "%.12g", value);
        }
    }
}

void rulers_draw(const panel *view) {
    pixel size = panel_size(view);
    svg_group(view->out, view->number, "axes");
    fprintf(view->out, "<path d=\"M0 0H%.1fV%.1fH0z\"/>\n", size.x, size.y);
    draw_ticks(view, true);
    draw_ticks(view, false);
    svg_label(view->out, "end", size.x, size.y + 36, "x (m) →");
    svg_label(view->out, "end", -8, -8, "z (m) ↓");
    svg_end_group(view->out);

    double length = tick_length(view);
    double pixels = length * view->scale;
    svg_group(view->out, view->number, "scale-bar");
    fprintf(view->out, "<path d=\"M0 %.1fv6h%.1fv-6\"/>", size.y + 30, pixels);
    svg_label(view->out, "start", pixels + 6, size.y + 37, "%g m", length);
    svg_end_group(view->out);
}

// ---- Spawns and objects

enum { MOST_LABELS = 256, LABEL_CHARACTERS = 28, LABEL_RINGS = 5, LABEL_DIRECTIONS = 8 };

// In pixels. The width is generous, since the viewer chooses the font.
#define CHARACTER_WIDTH 6.8F
#define LINE_HEIGHT 13.0F
#define MARK_RADIUS 5.0F
#define RING_SPACING 14.0F

// What labels must keep clear of: the first marks, and then each other. Y is the pixels' y.
typedef struct {
    region taken[2 * MOST_LABELS];
    size_t count;
} paper;

static region patch(pixel middle, float half_width, float half_height) {
    return (region){{middle.x - half_width, middle.y - half_height, 0},
                    {middle.x + half_width, middle.y + half_height, 0}};
}

static bool claim(paper *sheet, const panel *view, region wanted) {
    pixel size = panel_size(view);
    if (!region_contains((region){{0, 0, 0}, {size.x, size.y, 0}}, wanted))
        return false;
    for (size_t i = 0; i < sheet->count; i++)
        if (region_overlaps(sheet->taken[i], wanted))
            return false;
    sheet->taken[sheet->count++] = wanted;
    return true;
}

static void draw_label(paper *sheet, const panel *view, pixel mark, const char *text) {
    static const pixel TOWARD[LABEL_DIRECTIONS] = {{1, 0},       {-1, 0},       {0, -1},
                                                   {0, 1},       {0.7F, -0.7F}, {-0.7F, -0.7F},
                                                   {0.7F, 0.7F}, {-0.7F, 0.7F}};
    float half = CHARACTER_WIDTH * (float)svg_text_length(text, LABEL_CHARACTERS) / 2;
    for (int i = 0; i < LABEL_RINGS * LABEL_DIRECTIONS && sheet->count < 2 * (size_t)MOST_LABELS;
         i++) {
        int ring = i / LABEL_DIRECTIONS;
        pixel toward = TOWARD[i % LABEL_DIRECTIONS];
        float gap = MARK_RADIUS + 4 + RING_SPACING * (float)ring;
        pixel edge = {mark.x + toward.x * gap, mark.y + toward.y * gap};
        pixel middle = {edge.x + roundf(toward.x) * half,
                        edge.y + roundf(toward.y) * LINE_HEIGHT / 2};
        if (!claim(sheet, view, patch(middle, half, LINE_HEIGHT / 2)))
            continue;
        if (ring > 0)
            fprintf(view->out, "<path class=\"leader\" d=\"M%.1f %.1fL%.1f %.1f\"/>", mark.x,
                    mark.y, edge.x, edge.y);
        fprintf(view->out, "<text class=\"name\" x=\"%.1f\" y=\"%.1f\">", middle.x, middle.y + 4);
        svg_text(view->out, text, LABEL_CHARACTERS);
        fputs("</text>\n", view->out);
        return;
    }
}

// Returns false if the object belongs in another panel. One on a high shelf is nearer to the storey
// above, so it is taken to stand on whatever floor is below it.
static bool locate_object(const panel *view, size_t index, pixel *mark) {
    const scene *scene = view->loaded;
    vec3 point = baked_from_world(scene->baked, scene->description.objects[index].place.position);
    float below = -INFINITY;
    atlas_cursor cursor = atlas_over(view->chart, atlas_cell(view->chart, point));
    for (uint32_t id; (id = atlas_next(view->chart, &cursor));) {
        const place *here = atlas_place(view->chart, id);
        if (here->access != ACCESS_NONE && here->ground.point.y <= point.y + PANEL_CUT_HEIGHT / 2)
            below = max_f(below, here->ground.point.y);
    }
    bool in_reach = point.y - below < 2 * PANEL_CUT_HEIGHT;
    point.y = in_reach ? below : point.y - PANEL_CUT_HEIGHT / 2;
    *mark = panel_pixel(view, point);
    return panel_holds(view, point);
}

static bool locate_spawn(const panel *view, size_t index, pixel *mark) {
    vec3 feet = baked_spawn(view->loaded->baked, (uint32_t)index).feet;
    *mark = panel_pixel(view, feet);
    return panel_holds(view, feet);
}

static void reserve_marks(paper *sheet, const panel *view, size_t count,
                          bool (*locate)(const panel *, size_t, pixel *)) {
    pixel mark;
    for (size_t i = 0; i < count && sheet->count < MOST_LABELS; i++)
        if (locate(view, i, &mark))
            sheet->taken[sheet->count++] = patch(mark, MARK_RADIUS, MARK_RADIUS);
}

static void draw_spawns(paper *sheet, const panel *view) {
    const scene_description *about = &view->loaded->description;
    svg_group(view->out, view->number, "spawns");
    for (size_t i = 0; i < about->spawn_count; i++) {
        pixel mark;
        if (!locate_spawn(view, i, &mark))
            continue;
        // Yaw is counter-clockwise, and SVG turns the other way.
        fprintf(view->out,
                "<path transform=\"translate(%.1f %.1f) rotate(%.1f)\" d=\"" MARKS_SPAWN_PATH
                "\"><title>spawn[%zu]</title></path>\n",
                mark.x, mark.y, 0 - about->spawns[i].yaw * 180 / M_PI, i);
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        if (about->spawn_count > 1)
            draw_label(sheet, view, mark, number);
    }
    svg_end_group(view->out);
}

static void draw_objects(paper *sheet, const panel *view) {
    const scene_description *about = &view->loaded->description;
    svg_group(view->out, view->number, "objects");
    for (size_t i = 0; i < about->object_count; i++) {
        pixel mark;
        if (!locate_object(view, i, &mark))
            continue;
        fprintf(view->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>", mark.x, mark.y);
        svg_text(view->out, about->objects[i].name, SIZE_MAX);
        fputs("</title></circle>\n", view->out);
        draw_label(sheet, view, mark, about->objects[i].name);
    }
    svg_end_group(view->out);
}

void marks_draw(const panel *view) {
    paper sheet = {.count = 0};
    reserve_marks(&sheet, view, view->loaded->description.spawn_count, locate_spawn);
    reserve_marks(&sheet, view, view->loaded->description.object_count, locate_object);
    draw_objects(&sheet, view);
    draw_spawns(&sheet, view);
}
