#include "server/cli/map/map.h"

#include <math.h>
#include <stdlib.h>

#include "scene/progress.h"
#include "scene/reach/faces.h"
#include "server/cli/map/overlays.h"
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

// Of the time that the search was allowed.
#define DRAWING_SHARE 0.2

static float span_of(region extent) {
    return max_f(extent.high.x - extent.low.x, extent.high.z - extent.low.z);
}

// With a margin, and never too narrow for a scale bar.
static region framed(region extent) {
    float span = max_f(span_of(extent), 2);
    vec3 middle = vec_lerp(extent.low, extent.high, 0.5F);
    extent = region_union(extent, region_around(middle, middle, span / 8));
    return region_around(extent.low, extent.high, 0.5F + span / 40);
}

static region common_window(const panel *common) {
    const baked_scene *baked = common->scene->baked;
    region floors = REGION_EMPTY;
    for (size_t i = 0; i < common->all->count; i++)
        floors = region_union(floors, common->all->levels[i].extent);
    bool no_floor = span_of(floors) < 0;
    for (uint32_t i = 0; i < baked->spawns.count; i++)
        floors = region_with(floors, baked_spawn(baked, i).feet);
    region everything = region_union(floors, faces_extent(baked));
    bool whole =
        no_floor || span_of(everything) <= max_f(SCENERY_RATIO * span_of(floors), CLOSE_UP_SPAN);
    return framed(whole ? everything : floors);
}

static void add_panel(layout *layout, panel panel, region window) {
    panel.number = layout->count + 1;
    panel.window = window;
    panel.scale = PANEL_PIXELS / span_of(window);
    layout->panels[layout->count++] = panel;
}

static bool is_readable(const layout *layout, vec3 point) {
    for (const panel *panel = layout->panels; panel < layout->panels + layout->count; panel++)
        if (span_of(panel->window) <= READABLE_SPAN && panel_holds(panel, point))
            return true;
    return false;
}

static void add_close_ups(panel panel, layout *layout) {
    const baked_scene *baked = panel.scene->baked;
    size_t most = layout->count + LAYOUT_MOST_CLOSE_UPS;
    for (uint32_t i = 0; i < baked->spawns.count && layout->count < most; i++) {
        vec3 feet = baked_spawn(baked, i).feet;
        if (is_readable(layout, feet))
            continue;
        panel.shown = panel.all->levels;
        while (!level_holds(panel.shown, feet.y))
            panel.shown++;
        panel.close_up = i + 1;
        add_panel(layout, panel, region_around(feet, feet, CLOSE_UP_SPAN / 2));
    }
}

// Each panel is a copy of `common`, with the fields from `shown` on filled in.
static void layout_choose(panel common, layout *layout) {
    layout->count = 0;
    region window = common_window(&common);
    for (size_t i = 0; i < common.all->count && i < LAYOUT_MOST_LEVELS; i++) {
        common.shown = &common.all->levels[i];
        // Storeys are compared best in one window, but a campus would dwarf its upper floors.
        float own_span = span_of(common.shown->extent);
        bool dwarfed =
            span_of(window) > READABLE_SPAN && own_span > 0 && own_span < span_of(window) / 2;
        add_panel(layout, common, dwarfed ? framed(common.shown->extent) : window);
    }
    add_close_ups(common, layout);
    for (size_t i = 0; i < layout->count; i++) {
        layout->panels[i].budget = MOST_LINES / layout->count;
        layout->panels[i].seconds = common.seconds / (double)layout->count;
    }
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
} legend_entry;

// The floors' colours differ in lightness too, for print and for colour-blind readers.
static const legend_entry LEGEND[] = {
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
    {"spawns", "fill:#1347b8;stroke:#fff", "<path d=\"" OVERLAYS_SPAWN_PATH "\"/>",
     "Spawn, and its heading"},
    {"objects", "fill:#b3261e;stroke:#fff", "<circle r=\"3.5\"/>", "Object"}};

enum { ENTRY_COUNT = sizeof LEGEND / sizeof *LEGEND };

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
        fprintf(out, ".%s{%s}\n", LEGEND[i].group, LEGEND[i].style);
    fputs("</style>\n", out);
}

static void legend_draw(FILE *out, double x, double y) {
    fprintf(out, "<g id=\"legend\" transform=\"translate(%g %g)\">\n", x, y);
    for (int i = 0; i < ENTRY_COUNT; i++) {
        int left = i / ROWS * LEGEND_WIDTH / COLUMNS;
        int middle = i % ROWS * LEGEND_HEIGHT / ROWS + 10;
        fprintf(out, "<g class=\"%s\" transform=\"translate(%d %d)\">%s</g>", LEGEND[i].group,
                left + 11, middle, LEGEND[i].symbol);
        svg_label(out, "start", left + 30, middle + 4, "%s", LEGEND[i].meaning);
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
static double world_height(const panel *panel, float height) {
    return round((panel->scene->origin[1] + height) * 100) / 100 + 0.0;
}

static void draw_heading(const panel *panel) {
    const level *shown = panel->shown;
    FILE *out = panel->out;
    fprintf(out, "<text class=\"heading\" y=\"-8\">Level %td", shown - panel->all->levels + 1);
    if (panel->close_up) {
        fprintf(out, ", around spawn[%zu]</text>\n", panel->close_up - 1);
        return;
    }
    fprintf(out, ": y = %.12g m", world_height(panel, shown->height));
    if (shown->extent.high.y - shown->extent.low.y > NAV_UPRIGHT_HEIGHT)
        fprintf(out, " (from %.12g to %.12g)", world_height(panel, shown->extent.low.y),
                world_height(panel, shown->extent.high.y));
    fprintf(out, ", %.0f m² reached</text>\n", reach_total(shown->area));
}

static void draw_caption(const panel *panel, unsigned grid_every, box_count boxes, bool whole) {
    FILE *out = panel->out;
    fprintf(out, "<text class=\"note\" y=\"%.1f\">Grid cells of %g m", panel_size(panel).y + 56,
            panel->scene->baked->grid.cell_size);
    if (grid_every > 1)
        fprintf(out, ", one line in %u drawn", grid_every);
    if (boxes.drawn < boxes.total)
        fprintf(out, ". The largest %zu of %zu upright boxes", boxes.drawn, boxes.total);
    fprintf(out, ".%s</text>\n", whole ? "" : " Lines are simplified.");
}

static void draw_panel(const panel *panel, pixel corner) {
    FILE *out = panel->out;
    const double *origin = panel->scene->origin;
    pixel size = panel_size(panel);
    fprintf(
        out,
        "<g id=\"panel-%zu\" class=\"panel\" transform=\"translate(%.0f %.0f)\" data-x=\"%.3f\" "
        "data-y=\"%.12g\" data-z=\"%.3f\" data-scale=\"%g\">\n"
        "<svg width=\"%.1f\" height=\"%.1f\">\n",
        panel->number, corner.x, corner.y, origin[0] + panel->window.low.x,
        world_height(panel, panel->shown->height), origin[2] + panel->window.low.z, panel->scale,
        size.x, size.y);
    floor_raster raster = floor_raster_create(panel);
    floor_raster_draw(&raster, panel);
    unsigned grid_every = overlays_draw_grid(panel);
    box_count boxes = overlays_draw_boxes(panel, &raster);
    bool whole = section_draw(panel, &raster);
    free(raster.tiles);
    overlays_draw_markers(panel);
    fputs("</svg>\n", out);
    overlays_draw_rulers(panel);
    draw_heading(panel);
    draw_caption(panel, grid_every, boxes, whole);
    svg_end_group(out);
}

static void draw_header(FILE *out, const scene *scene, const reach *reach, size_t levels) {
    const walk_settings *walk = &scene->baked->walk;
    fprintf(out, "<g id=\"header\">\n<text class=\"title\" x=\"%d\" y=\"34\">", LEFT);
    svg_text(out, scene->description.name, TITLE_CHARACTERS);
    fputs("</text>\n", out);
    svg_label(
        out, "start", LEFT, 54,
        "%s%.0f m² can be reached on foot: %.0f upright, %.0f only crouching, and %.0f with no "
        "way back.",
        reach->complete ? "" : "At least ", reach_total(reach->area), reach->area[ACCESS_UPRIGHT],
        reach->area[ACCESS_CROUCHING], reach->area[ACCESS_ONE_WAY]);
    svg_label(out, "note", LEFT, 71,
              "Colour shows where the middle of a body can be, to %g m. It is %g m wide, %g m tall "
              "or %g m crouching, and climbs %g m and %g°.",
              reach->nav.cell_size, 2 * walk->radius, NAV_UPRIGHT_HEIGHT, NAV_CROUCHING_HEIGHT,
              walk->step, walk->slope);
    fprintf(out, "<text class=\"alert\" x=\"%d\" y=\"88\">", LEFT);
    if (reach->nav.full)
        fprintf(out,
                "The %s stopped at its limit of time or of places, so blank ground may be %s. ",
                reach->complete ? "search for other floor" : "walk",
                reach->complete ? "floor too" : "reachable");
    if (levels > LAYOUT_MOST_LEVELS)
        fprintf(out, "Only the lowest %d of %zu levels are drawn.", LAYOUT_MOST_LEVELS, levels);
    fputs("</text>\n", out);
    svg_end_group(out);
    legend_draw(out, LEFT, LEGEND_TOP);
}

// Puts the panels in rows, and returns the size of the sheet.
static pixel arrange(const layout *layout, pixel *corners) {
    size_t columns = layout->count > 6 ? 3 : layout->count > 1 ? 2 : 1;
    float width = CAPTION_WIDTH;
    for (size_t i = 0; i < layout->count; i++)
        width = max_f(width, panel_size(&layout->panels[i]).x);
    float top = HEADER;
    float bottom = HEADER;
    for (size_t i = 0; i < layout->count; i++) {
        top = i % columns ? top : bottom;
        corners[i] = (pixel){LEFT + (float)(i % columns) * (LEFT + width + RIGHT), top + ABOVE};
        bottom = max_f(bottom, corners[i].y + panel_size(&layout->panels[i]).y + BELOW);
    }
    return (pixel){LEFT + max_f((float)columns * (LEFT + width + RIGHT) - LEFT, LEGEND_WIDTH),
                   bottom};
}

static void map_write(FILE *out, const scene *scene, const reach *reach) {
    progress_report("drawing the map", 0, 1);
    level_list *levels = memory_zeroed(1, sizeof *levels);
    levels_find(&reach->nav, levels);
    layout layout;
    layout_choose((panel){.out = out,
                          .scene = scene,
                          .nav = &reach->nav,
                          .all = levels,
                          .seconds = DRAWING_SHARE * reach->seconds},
                  &layout);
    pixel corners[sizeof layout.panels / sizeof *layout.panels];
    pixel size = arrange(&layout, corners);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\">\n",
            size.x, size.y, size.x, size.y);
    legend_write_styles(out);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
    draw_header(out, scene, reach, levels->count);
    for (size_t i = 0; i < layout.count; i++) {
        draw_panel(&layout.panels[i], corners[i]);
        progress_report("drawing the map", i + 1, layout.count);
    }
    fputs("</svg>\n", out);
    free(levels);
}

char *map_draw(const scene *scene, reach *reach) {
    const double LEAST = 1.2, USUAL = 3.3, PACKETS_A_SECOND = 9000; // Some 60,000 triangles.
    double in_all = fmax(USUAL, (double)scene->baked->packets.count / PACKETS_A_SECOND);
    return map_draw_within(scene, fmax(LEAST, in_all - deadline_now()), reach);
}

char *map_draw_within(const scene *scene, double seconds, reach *reach) {
    char *svg = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&svg, &size);
    memory_require(out && reach_find(scene->baked, REACH_MOST_NODES, seconds, reach));
    map_write(out, scene, reach);
    nav_grid_free(&reach->nav);
    memory_require(!ferror(out) && fclose(out) == 0);
    return svg;
}
