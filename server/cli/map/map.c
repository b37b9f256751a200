#include "server/cli/map/map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "server/cli/map/overlays.h"
#include "server/cli/map/panel.h"
#include "server/cli/map/section.h"
#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

// ---- Layout
//
// Chooses a map's panels: one for each level, and close-ups where a site is too large to read.

enum { LAYOUT_MOST_LEVELS = 24, LAYOUT_MOST_CLOSE_UPS = 4 };

typedef struct {
    panel panels[LAYOUT_MOST_LEVELS + LAYOUT_MOST_CLOSE_UPS];
    size_t count;
} layout;

#define PANEL_PIXELS 880.0F // Along its longer side.

// In a wider window than this, in metres, a doorway is a speck.
#define READABLE_SPAN 150.0F
#define CLOSE_UP_SPAN 40.0F

// Scenery is left out if it spreads over this many times as far as the floor that matters.
#define SCENERY_RATIO 3.0F

// For all panels together, which keeps the file to some megabytes.
enum { MOST_LINES = 120000 };

static float span_of(region extent) {
    return max_f(extent.high.x - extent.low.x, extent.high.z - extent.low.z);
}

static region joined(region a, region b) {
    return (region){vec_min(a.low, b.low), vec_max(a.high, b.high)};
}

// With a margin, and never too narrow for a scale bar.
static region framed(region extent) {
    float span = max_f(span_of(extent), 2);
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    extent = joined(extent, region_around(middle, middle, span / 8));
    return region_around(extent.low, extent.high, 0.5F + span / 40);
}

static region common_window(const panel *common) {
    const baked_scene *baked = common->loaded->baked;
    region floors = REGION_EMPTY;
    for (size_t i = 0; i < common->all->count; i++)
        floors = joined(floors, common->all->levels[i].extent);
    bool no_floor = span_of(floors) < 0;
    for (uint32_t i = 0; i < baked->spawns.count; i++)
        floors = region_with(floors, baked_spawn(baked, i).feet);
    region everything = joined(floors, faces_extent(baked));
    bool whole =
        no_floor || span_of(everything) <= max_f(SCENERY_RATIO * span_of(floors), CLOSE_UP_SPAN);
    return framed(whole ? everything : floors);
}

static void add_panel(layout *chosen, panel view, region window) {
    view.number = chosen->count + 1;
    view.window = window;
    view.scale = PANEL_PIXELS / span_of(window);
    chosen->panels[chosen->count++] = view;
}

static bool is_readable(const layout *chosen, vec3 point) {
    for (const panel *view = chosen->panels; view < chosen->panels + chosen->count; view++)
        if (span_of(view->window) <= READABLE_SPAN && panel_holds(view, point))
            return true;
    return false;
}

static void add_close_ups(panel view, layout *chosen) {
    const baked_scene *baked = view.loaded->baked;
    size_t most = chosen->count + LAYOUT_MOST_CLOSE_UPS;
    for (uint32_t i = 0; i < baked->spawns.count && chosen->count < most; i++) {
        vec3 feet = baked_spawn(baked, i).feet;
        if (is_readable(chosen, feet))
            continue;
        view.shown = view.all->levels;
        while (!level_holds(view.shown, feet.y))
            view.shown++;
        view.close_up = i + 1;
        add_panel(chosen, view, region_around(feet, feet, CLOSE_UP_SPAN / 2));
    }
}

// Each panel is a copy of `common`, with the fields from `shown` on filled in.
static void layout_choose(panel common, layout *chosen) {
    chosen->count = 0;
    region window = common_window(&common);
    for (size_t i = 0; i < common.all->count && i < LAYOUT_MOST_LEVELS; i++) {
        common.shown = &common.all->levels[i];
        // Storeys are compared best in one window, but a campus would dwarf its upper floors.
        float own_span = span_of(common.shown->extent);
        bool dwarfed =
            span_of(window) > READABLE_SPAN && own_span > 0 && own_span < span_of(window) / 2;
        add_panel(chosen, common, dwarfed ? framed(common.shown->extent) : window);
    }
    add_close_ups(common, chosen);
    for (size_t i = 0; i < chosen->count; i++)
        chosen->panels[i].budget = MOST_LINES / chosen->count;
}

// ---- Legend
//
// How each group of the map looks, and the legend that says what it means.

enum { LEGEND_WIDTH = 880, LEGEND_HEIGHT = 100 };

enum { ROWS = 5, COLUMNS = 3 };

#define SWATCH "<path d=\"M-11-7h22v14h-22z\"/>"
#define RULE "<path d=\"M-11 0h22\"/>"
#define LINES "fill:none;stroke-linecap:round;"

typedef struct {
    const char *group, *style, *symbol, *meaning;
} entry;

// The floors' colours differ in lightness too, for print and for colour-blind readers.
static const entry ENTRIES[] = {
    {"upright", "fill:#cdeccf", SWATCH, "Reached upright"},
    {"crouching", "fill:#5fa8e0", SWATCH, "Reached only crouching"},
    {"one-way", "fill:#f7c948", SWATCH, "Reached, with no way back on foot"},
    {"other-level", "fill:#eef8ee", SWATCH, "Reached, and drawn with another level"},
    {"not-reached", "fill:#ee9a94", SWATCH, "Floor that is not reached"},
    {"other-surfaces", "fill:#e3e1dd", SWATCH, "Furniture, roof or solid block"},
    {"walls", LINES "stroke:#16181c;stroke-width:1.8", RULE, "Wall, cut 1.2 m above the floor"},
    {"low-edges", LINES "stroke:#4a4f57;stroke-width:.7", RULE, "Edge below the cut"},
    {"box-colliders", LINES "stroke:#9b2fc4;stroke-width:2", SWATCH, "Box collider"},
    {"upright-boxes", LINES "stroke:#c77b30;stroke-width:.5;stroke-opacity:.55", SWATCH,
     "Upright box of an obstacle"},
    {"grid", LINES "stroke:#35608c;stroke-width:.5;stroke-opacity:.25",
     "<path d=\"M-11-4h22M-11 4h22M-4-8v16M4-8v16\"/>", "Grid"},
    {"spawns", "fill:#1347b8;stroke:#fff", "<path d=\"" MARKS_SPAWN_PATH "\"/>",
     "Spawn, and its heading"},
    {"objects", "fill:#b3261e;stroke:#fff", "<circle r=\"3.5\"/>", "Object"}};

enum { ENTRY_COUNT = sizeof ENTRIES / sizeof *ENTRIES };

// The style sheet, whose classes are the groups' names.
static void legend_write_styles(FILE *out) {
    fputs("<style>\n"
          "text{font:12px sans-serif;fill:#16181c;stroke:none}\n"
          ".title{font-size:20px;font-weight:bold}\n"
          ".heading{font-size:14px;font-weight:bold}\n"
          ".note{fill:#565b63}\n"
          ".alert{fill:#b3261e}\n"
          ".middle{text-anchor:middle}\n"
          ".end{text-anchor:end}\n"
          ".name{text-anchor:middle;stroke:#fff;stroke-width:3;stroke-linejoin:round;"
          "paint-order:stroke}\n"
          ".leader{stroke:#16181c;stroke-width:.5}\n"
          ".axes,.scale-bar{fill:none;stroke:#565b63}\n",
          out);
    for (int i = 0; i < ENTRY_COUNT; i++)
        fprintf(out, ".%s{%s}\n", ENTRIES[i].group, ENTRIES[i].style);
    fputs("</style>\n", out);
}

static void legend_draw(FILE *out, double x, double y) {
    fprintf(out, "<g id=\"legend\" transform=\"translate(%g %g)\">\n", x, y);
    for (int i = 0; i < ENTRY_COUNT; i++) {
        int left = i / ROWS * LEGEND_WIDTH / COLUMNS;
        int middle = i % ROWS * LEGEND_HEIGHT / ROWS + 10;
        fprintf(out, "<g class=\"%s\" transform=\"translate(%d %d)\">%s</g>", ENTRIES[i].group,
                left + 11, middle, ENTRIES[i].symbol);
        svg_label(out, "start", left + 30, middle + 4, "%s", ENTRIES[i].meaning);
    }
    svg_end_group(out);
}

// ---- The sheet

// In pixels: around each panel, and above them all.
enum { LEFT = 84, RIGHT = 28, ABOVE = 36, BELOW = 76, LEGEND_TOP = 100 };
enum { HEADER = LEGEND_TOP + LEGEND_HEIGHT + 12, TITLE_CHARACTERS = 60 };

// The least width of a column of panels, which their captions need.
#define CAPTION_WIDTH 620.0F

// To the centimetre, with no "-0".
static double world_height(const panel *view, float height) {
    return round((view->loaded->origin[1] + height) * 100) / 100 + 0.0;
}

static void draw_heading(const panel *view) {
    const level *shown = view->shown;
    FILE *out = view->out;
    fprintf(out, "<text class=\"heading\" y=\"-8\">Level %td", shown - view->all->levels + 1);
    if (view->close_up) {
        fprintf(out, ", around spawn[%zu]</text>\n", view->close_up - 1);
        return;
    }
    fprintf(out, ": y = %.12g m", world_height(view, shown->height));
    if (shown->extent.high.y - shown->extent.low.y > ATLAS_UPRIGHT_HEIGHT)
        fprintf(out, " (from %.12g to %.12g)", world_height(view, shown->extent.low.y),
                world_height(view, shown->extent.high.y));
    fprintf(out, ", %.0f m² reached</text>\n", reach_total(shown->area));
}

static void draw_caption(const panel *view, unsigned grid_every, box_count boxes, bool whole) {
    FILE *out = view->out;
    fprintf(out, "<text class=\"note\" y=\"%.1f\">Grid cells of %g m", panel_size(view).y + 56,
            view->loaded->baked->grid.cell_size);
    if (grid_every > 1)
        fprintf(out, ", one line in %u drawn", grid_every);
    if (boxes.drawn < boxes.total)
        fprintf(out, ". The largest %zu of %zu upright boxes", boxes.drawn, boxes.total);
    fprintf(out, ".%s</text>\n", whole ? "" : " Lines are simplified.");
}

static void draw_panel(const panel *view, pixel corner) {
    FILE *out = view->out;
    const double *origin = view->loaded->origin;
    pixel size = panel_size(view);
    fprintf(
        out,
        "<g id=\"panel-%zu\" class=\"panel\" transform=\"translate(%.0f %.0f)\" data-x=\"%.3f\" "
        "data-y=\"%.12g\" data-z=\"%.3f\" data-scale=\"%g\">\n"
        "<svg width=\"%.1f\" height=\"%.1f\">\n",
        view->number, corner.x, corner.y, origin[0] + view->window.low.x,
        world_height(view, view->shown->height), origin[2] + view->window.low.z, view->scale,
        size.x, size.y);
    paving floor = paving_lay(view);
    paving_draw(&floor, view);
    unsigned grid_every = index_draw_grid(view);
    box_count boxes = index_draw_boxes(view, &floor);
    bool whole = section_draw(view, &floor);
    free(floor.tiles);
    marks_draw(view);
    fputs("</svg>\n", out);
    rulers_draw(view);
    draw_heading(view);
    draw_caption(view, grid_every, boxes, whole);
    svg_end_group(out);
}

static void draw_header(FILE *out, const scene *scene, const reach *found, size_t levels) {
    const walk_settings *walk = &scene->baked->walk;
    fprintf(out, "<g id=\"header\">\n<text class=\"title\" x=\"%d\" y=\"34\">", LEFT);
    svg_text(out, scene->description.name, TITLE_CHARACTERS);
    fputs("</text>\n", out);
    svg_label(
        out, "start", LEFT, 54,
        "%s%.0f m² can be reached on foot: %.0f upright, %.0f only crouching, and %.0f with no "
        "way back.",
        found->complete ? "" : "At least ", reach_total(found->area), found->area[ACCESS_UPRIGHT],
        found->area[ACCESS_CROUCHING], found->area[ACCESS_ONE_WAY]);
    svg_label(out, "note", LEFT, 71,
              "Colour shows where the middle of a body can be, to %g m. It is %g m wide, %g m tall "
              "or %g m crouching, and climbs %g m and %g°.",
              found->chart.cell_size, 2 * walk->radius, ATLAS_UPRIGHT_HEIGHT,
              ATLAS_CROUCHING_HEIGHT, walk->step, walk->slope);
    fprintf(out, "<text class=\"alert\" x=\"%d\" y=\"88\">", LEFT);
    if (found->chart.full)
        fprintf(out, "The %s stopped at its limit of %zu places, so blank ground may be %s. ",
                found->complete ? "search for other floor" : "walk", found->chart.limit,
                found->complete ? "floor too" : "reachable");
    if (levels > LAYOUT_MOST_LEVELS)
        fprintf(out, "Only the lowest %d of %zu levels are drawn.", LAYOUT_MOST_LEVELS, levels);
    fputs("</text>\n", out);
    svg_end_group(out);
    legend_draw(out, LEFT, LEGEND_TOP);
}

// Puts the panels in rows, and returns the size of the sheet.
static pixel arrange(const layout *chosen, pixel *corners) {
    size_t columns = chosen->count > 6 ? 3 : chosen->count > 1 ? 2 : 1;
    float width = CAPTION_WIDTH;
    for (size_t i = 0; i < chosen->count; i++)
        width = max_f(width, panel_size(&chosen->panels[i]).x);
    float top = HEADER;
    float bottom = HEADER;
    for (size_t i = 0; i < chosen->count; i++) {
        top = i % columns ? top : bottom;
        corners[i] = (pixel){LEFT + (float)(i % columns) * (LEFT + width + RIGHT), top + ABOVE};
        bottom = max_f(bottom, corners[i].y + panel_size(&chosen->panels[i]).y + BELOW);
    }
    return (pixel){LEFT + max_f((float)columns * (LEFT + width + RIGHT) - LEFT, LEGEND_WIDTH),
                   bottom};
}

void map_write(FILE *out, const scene *scene, const reach *found) {
    progress_report("drawing the map", 0, 1);
    level_list *levels = memory_zeroed(1, sizeof *levels);
    levels_find(&found->chart, levels);
    layout chosen;
    layout_choose((panel){.out = out, .loaded = scene, .chart = &found->chart, .all = levels},
                  &chosen);
    pixel corners[sizeof chosen.panels / sizeof *chosen.panels];
    pixel size = arrange(&chosen, corners);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\">\n",
            size.x, size.y, size.x, size.y);
    legend_write_styles(out);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
    draw_header(out, scene, found, levels->count);
    for (size_t i = 0; i < chosen.count; i++) {
        draw_panel(&chosen.panels[i], corners[i]);
        progress_report("drawing the map", i + 1, chosen.count);
    }
    fputs("</svg>\n", out);
    free(levels);
}
