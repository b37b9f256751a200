#include "server/cli/map/strokes.h"

#include <math.h>
#include <stdlib.h>

#include "server/runtime/memory.h"

#define FINEST_SPACING 0.25F
#define VISIBLE_SPACING 1.0F

// So many times the budget are gathered between two sorts.
enum { SLACK = 4 };

// `count` steps of (dx, dy) from (x, y). The step is the shortest that there is, and leads right
// or straight down, so that all segments of one line have the same.
typedef struct {
    int x, y, dx, dy, count;
} stroke;

strokes strokes_create(size_t budget) {
    return (strokes){LIST_OF(stroke), budget, FINEST_SPACING};
}

static stroke stroke_between(int x0, int y0, int x1, int y1) {
    if (x1 < x0 || (x1 == x0 && y1 < y0))
        return stroke_between(x1, y1, x0, y0);
    int divisor = x1 - x0;
    for (int rest = abs(y1 - y0); rest;) {
        int next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return divisor ? (stroke){x0, y0, (x1 - x0) / divisor, (y1 - y0) / divisor, divisor}
                   : (stroke){0};
}

static int compare_lines(const stroke *a, const stroke *b) {
    if (a->dx != b->dx || a->dy != b->dy)
        return a->dx != b->dx ? a->dx - b->dx : a->dy - b->dy;
    return (a->x - b->x) * a->dy - (a->y - b->y) * a->dx;
}

// How many steps after the start of `b` that of `a` is, on the same line.
static int steps_after(const stroke *a, const stroke *b) {
    return a->dx ? (a->x - b->x) / a->dx : a->y - b->y;
}

static int compare(const void *a, const void *b) {
    int lines = compare_lines(a, b);
    return lines ? lines : steps_after(a, b);
}

static void join(list *lines) {
    stroke *all = lines->items;
    if (lines->count == 0)
        return;
    qsort(all, lines->count, sizeof *all, compare);
    size_t kept = 0;
    for (const stroke *next = all; next < all + lines->count; next++) {
        stroke *last = &all[kept ? kept - 1 : 0];
        if (kept && compare_lines(next, last) == 0 && steps_after(next, last) <= last->count) {
            int end = steps_after(next, last) + next->count;
            last->count = end > last->count ? end : last->count;
        } else if (next->count > 0) {
            all[kept++] = *next;
        }
    }
    lines->count = kept;
}

static void thin(strokes *set) {
    for (join(&set->lines); set->lines.count > set->budget; join(&set->lines)) {
        set->spacing *= 2;
        for (size_t i = 0; i < set->lines.count; i++) {
            stroke *line = (stroke *)set->lines.items + i;
            *line = stroke_between(line->x / 2, line->y / 2, (line->x + line->dx * line->count) / 2,
                                   (line->y + line->dy * line->count) / 2);
        }
    }
}

// Coarsening goes through the finest lattice, so that an end snaps alike before and after it.
static int snapped(const strokes *set, float coordinate) {
    return (int)lroundf(coordinate / FINEST_SPACING) / (int)(set->spacing / FINEST_SPACING);
}

void strokes_add(strokes *set, pixel from, pixel to) {
    stroke line = stroke_between(snapped(set, from.x), snapped(set, from.y), snapped(set, to.x),
                                 snapped(set, to.y));
    if (line.count == 0)
        return;
    stroke *added = list_add(&set->lines, 1);
    memory_require(added);
    *added = line;
    if (set->lines.count > SLACK * set->budget)
        thin(set);
}

bool strokes_finish(strokes *set, FILE *out) {
    thin(set);
    double spacing = set->spacing;
    double middle = (spacing - FINEST_SPACING) / 2; // Of what was rounded down to one point.
    fputs("<path d=\"", out);
    for (size_t i = 0; i < set->lines.count; i++) {
        const stroke *line = (const stroke *)set->lines.items + i;
        fprintf(out, "M%g %gl%g %g", line->x * spacing + middle, line->y * spacing + middle,
                line->dx * line->count * spacing, line->dy * line->count * spacing);
    }
    fputs("\"/>\n", out);
    list_free(&set->lines);
    return spacing <= VISIBLE_SPACING;
}
