#include "server/cli/map/index.h"

#include <stdlib.h>

#include "server/cli/map/svg.h"
#include "server/runtime/memory.h"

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
