#include "server/cli/map/map.h"

#include <math.h>
#include <stdlib.h>

#include "scene/progress.h"
#include "server/cli/map/index.h"
#include "server/cli/map/layout.h"
#include "server/cli/map/legend.h"
#include "server/cli/map/overlays.h"
#include "server/cli/map/rulers.h"
#include "server/cli/map/section.h"
#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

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
