#include "server/cli/map/rulers.h"

#include <math.h>

#include "server/cli/map/svg.h"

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
