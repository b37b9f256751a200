#include "server/cli/map/overlays.h"

#include <math.h>
#include <stdlib.h>

#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

// ---- The index

#define LEAST_GRID_PIXELS 8.0F

// More would hide the plan under them.
enum { MOST_BOXES = 1000 };

unsigned overlays_draw_grid(const panel *panel) {
    ground_grid grid = panel->scene->baked->grid;
    unsigned every = 1;
    while ((float)every * grid.cell_size * panel->scale < LEAST_GRID_PIXELS)
        every *= 2;
    pixel first = panel_pixel(panel, (vec3){grid.min_x, 0, grid.min_z});
    pixel size = panel_size(panel);
    float cell = grid.cell_size * panel->scale;
    pixel low = {max_f(first.x, 0), max_f(first.y, 0)};
    pixel high = {min_f(first.x + cell * (float)grid.columns, size.x),
                  min_f(first.y + cell * (float)grid.rows, size.y)};
    svg_group(panel->out, panel->number, "grid");
    fputs("<path d=\"", panel->out);
    for (uint32_t i = 0; i <= grid.columns || i <= grid.rows; i += every) {
        pixel at = {first.x + cell * (float)i, first.y + cell * (float)i};
        if (at.x >= low.x && at.x <= high.x)
            fprintf(panel->out, "M%.1f %.1fV%.1f", at.x, low.y, high.y);
        if (at.y >= low.y && at.y <= high.y)
            fprintf(panel->out, "M%.1f %.1fH%.1f", low.x, at.y, high.x);
    }
    fputs("\"/>\n", panel->out);
    svg_end_group(panel->out);
    return every;
}

static int larger_first(const void *a, const void *b) {
    const upright_box *first = a, *second = b;
    float difference = (second->half.x + second->half.z) - (first->half.x + first->half.z);
    return (difference > 0) - (difference < 0);
}

static void draw_box(const panel *panel, const upright_box *box) {
    static const unsigned AROUND[] = {0, 1, 5, 4};
    for (int k = 0; k < 4; k++) {
        pixel corner = panel_pixel(panel, upright_corner(box, AROUND[k]));
        fprintf(panel->out, "%c%.1f %.1f", k ? 'L' : 'M', corner.x, corner.y);
    }
    fputc('z', panel->out);
}

box_count overlays_draw_boxes(const panel *panel, const floor_raster *raster) {
    const baked_scene *baked = panel->scene->baked;
    const obstacle *obstacles = baked_at(baked, baked->obstacles);
    upright_box *boxes = memory_zeroed(baked->obstacles.count + 1, sizeof *boxes);
    box_count count = {0};
    for (const obstacle *next = obstacles; next < obstacles + baked->obstacles.count; next++) {
        region space = panel->window;
        float ground = floor_raster_at(raster, next->box.centre)->floor;
        space.low.y = ground + baked->walk.step;
        space.high.y = ground + NAV_UPRIGHT_HEIGHT;
        if ((next->filters & FILTER_BODY) && upright_overlaps(&next->box, space))
            boxes[count.total++] = next->box;
    }
    qsort(boxes, count.total, sizeof *boxes, larger_first);
    svg_group(panel->out, panel->number, "upright-boxes");
    fputs("<path d=\"", panel->out);
    for (; count.drawn < count.total && count.drawn < MOST_BOXES; count.drawn++)
        draw_box(panel, &boxes[count.drawn]);
    fputs("\"/>\n", panel->out);
    svg_end_group(panel->out);
    free(boxes);
    return count;
}

// ---- Rulers

#define LEAST_TICK_PIXELS 70.0

// The least of 1, 2, 5, 10 and so on metres that is far enough between two ticks.
static double tick_length(const panel *panel) {
    double least = LEAST_TICK_PIXELS / panel->scale;
    double power = pow(10, floor(log10(least)));
    double factor = least / power;
    return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

static void draw_ticks(const panel *panel, bool across) {
    const double *origin = panel->scene->origin;
    double start = across ? origin[0] + panel->window.low.x : origin[2] + panel->window.low.z;
    pixel size = panel_size(panel);
    double length = tick_length(panel);
    for (int i = 0;; i++) {
        double value = (ceil(start / length) + i) * length + 0.0;
        double at = (value - start) * panel->scale;
        if (at > (across ? size.x : size.y))
            break;
        if (across) {
            fprintf(panel->out, "<path d=\"M%.1f %.1fv5\"/>", at, size.y);
            svg_label(panel->out, "middle", at, size.y + 17, "%.12g", value);
        } else {
            fprintf(panel->out, "<path d=\"M0 %.1fh-5\"/>", at);
            svg_label(panel->out, "end", -8, at + 4, "%.12g", value);
        }
    }
}

void overlays_draw_rulers(const panel *panel) {
    pixel size = panel_size(panel);
    svg_group(panel->out, panel->number, "axes");
    fprintf(panel->out, "<path d=\"M0 0H%.1fV%.1fH0z\"/>\n", size.x, size.y);
    draw_ticks(panel, true);
    draw_ticks(panel, false);
    svg_label(panel->out, "end", size.x, size.y + 36, "x (m) →");
    svg_label(panel->out, "end", -8, -8, "z (m) ↓");
    svg_end_group(panel->out);

    double length = tick_length(panel);
    double pixels = length * panel->scale;
    svg_group(panel->out, panel->number, "scale-bar");
    fprintf(panel->out, "<path d=\"M0 %.1fv6h%.1fv-6\"/>", size.y + 30, pixels);
    svg_label(panel->out, "start", pixels + 6, size.y + 37, "%g m", length);
    svg_end_group(panel->out);
}

// ---- Spawns and objects

enum { MOST_LABELS = 256, LABEL_CHARACTERS = 28, LABEL_RINGS = 5, LABEL_DIRECTIONS = 8 };

// In pixels. The width is generous, since the viewer chooses the font.
#define CHARACTER_WIDTH 6.8F
#define LINE_HEIGHT 13.0F
#define MARKER_RADIUS 5.0F
#define RING_SPACING 14.0F

// What labels must keep clear of: the first markers, and then each other. Y is the pixels' y.
typedef struct {
    region taken[2 * MOST_LABELS];
    size_t count;
} label_space;

static region box_around(pixel middle, float half_width, float half_height) {
    return (region){{middle.x - half_width, middle.y - half_height, 0},
                    {middle.x + half_width, middle.y + half_height, 0}};
}

static bool claim(label_space *space, const panel *panel, region wanted) {
    pixel size = panel_size(panel);
    if (!region_contains((region){{0, 0, 0}, {size.x, size.y, 0}}, wanted))
        return false;
    for (size_t i = 0; i < space->count; i++)
        if (region_overlaps(space->taken[i], wanted))
            return false;
    space->taken[space->count++] = wanted;
    return true;
}

static void draw_label(label_space *space, const panel *panel, pixel marker, const char *text) {
    static const pixel TOWARD[LABEL_DIRECTIONS] = {{1, 0},       {-1, 0},       {0, -1},
                                                   {0, 1},       {0.7F, -0.7F}, {-0.7F, -0.7F},
                                                   {0.7F, 0.7F}, {-0.7F, 0.7F}};
    float half = CHARACTER_WIDTH * (float)svg_text_length(text, LABEL_CHARACTERS) / 2;
    for (int i = 0; i < LABEL_RINGS * LABEL_DIRECTIONS && space->count < 2 * (size_t)MOST_LABELS;
         i++) {
        int ring = i / LABEL_DIRECTIONS;
        pixel toward = TOWARD[i % LABEL_DIRECTIONS];
        float gap = MARKER_RADIUS + 4 + RING_SPACING * (float)ring;
        pixel edge = {marker.x + toward.x * gap, marker.y + toward.y * gap};
        pixel middle = {edge.x + roundf(toward.x) * half,
                        edge.y + roundf(toward.y) * LINE_HEIGHT / 2};
        if (!claim(space, panel, box_around(middle, half, LINE_HEIGHT / 2)))
            continue;
        if (ring > 0)
            fprintf(panel->out, "<path class=\"leader\" d=\"M%.1f %.1fL%.1f %.1f\"/>", marker.x,
                    marker.y, edge.x, edge.y);
        fprintf(panel->out, "<text class=\"name\" x=\"%.1f\" y=\"%.1f\">", middle.x, middle.y + 4);
        svg_text(panel->out, text, LABEL_CHARACTERS);
        fputs("</text>\n", panel->out);
        return;
    }
}

// Returns false if the object belongs in another panel. One on a high shelf is nearer to the storey
// above, so it is taken to stand on whatever floor is below it.
static bool locate_object(const panel *panel, size_t index, pixel *marker) {
    const scene *scene = panel->scene;
    vec3 point =
        baked_from_world(scene->baked, scene->description.objects[index].placement.position);
    float below = -INFINITY;
    nav_grid_cursor cursor = nav_grid_over(panel->nav, nav_grid_cell(panel->nav, point));
    for (uint32_t id; (id = nav_grid_next(panel->nav, &cursor));) {
        const nav_node *node = nav_grid_node(panel->nav, id);
        if (node->access != ACCESS_NONE && node->ground.point.y <= point.y + PANEL_CUT_HEIGHT / 2)
            below = max_f(below, node->ground.point.y);
    }
    bool in_reach = point.y - below < 2 * PANEL_CUT_HEIGHT;
    point.y = in_reach ? below : point.y - PANEL_CUT_HEIGHT / 2;
    *marker = panel_pixel(panel, point);
    return panel_holds(panel, point);
}

static bool locate_spawn(const panel *panel, size_t index, pixel *marker) {
    vec3 feet = baked_spawn(panel->scene->baked, (uint32_t)index).feet;
    *marker = panel_pixel(panel, feet);
    return panel_holds(panel, feet);
}

static void reserve_markers(label_space *space, const panel *panel, size_t count,
                            bool (*locate)(const struct panel *, size_t, pixel *)) {
    pixel marker;
    for (size_t i = 0; i < count && space->count < MOST_LABELS; i++)
        if (locate(panel, i, &marker))
            space->taken[space->count++] = box_around(marker, MARKER_RADIUS, MARKER_RADIUS);
}

static void draw_spawns(label_space *space, const panel *panel) {
    const scene_description *description = &panel->scene->description;
    svg_group(panel->out, panel->number, "spawns");
    for (size_t i = 0; i < description->spawn_count; i++) {
        pixel marker;
        if (!locate_spawn(panel, i, &marker))
            continue;
        // Yaw is counter-clockwise, and SVG turns the other way.
        fprintf(panel->out,
                "<path transform=\"translate(%.1f %.1f) rotate(%.1f)\" d=\"" OVERLAYS_SPAWN_PATH
                "\"><title>spawn[%zu]</title></path>\n",
                marker.x, marker.y, 0 - description->spawns[i].yaw * 180 / M_PI, i);
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        if (description->spawn_count > 1)
            draw_label(space, panel, marker, number);
    }
    svg_end_group(panel->out);
}

static void draw_objects(label_space *space, const panel *panel) {
    const scene_description *description = &panel->scene->description;
    svg_group(panel->out, panel->number, "objects");
    for (size_t i = 0; i < description->object_count; i++) {
        pixel marker;
        if (!locate_object(panel, i, &marker))
            continue;
        fprintf(panel->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>", marker.x,
                marker.y);
        svg_text(panel->out, description->objects[i].name, SIZE_MAX);
        fputs("</title></circle>\n", panel->out);
        draw_label(space, panel, marker, description->objects[i].name);
    }
    svg_end_group(panel->out);
}

void overlays_draw_markers(const panel *panel) {
    label_space space = {.count = 0};
    reserve_markers(&space, panel, panel->scene->description.spawn_count, locate_spawn);
    reserve_markers(&space, panel, panel->scene->description.object_count, locate_object);
    draw_objects(&space, panel);
    draw_spawns(&space, panel);
}
