// Draws what lies over a panel's plan: the collision index, the spawns and objects, and the rulers.
#pragma once

#include "server/cli/map/floor_raster.h"

// The ground grid, less lines that would crowd together. Returns how many cells apart those drawn
// are.
unsigned index_draw_grid(const panel *view);

typedef struct {
    size_t drawn, total;
} box_count;

// The upright boxes that a body on this level could meet: the largest, if there are very many.
box_count index_draw_boxes(const panel *view, const paving *floor);

// The frame with world coordinates, and a scale bar under that.
void rulers_draw(const panel *view);

// A spawn's symbol, centred on the origin and facing -Z.
#define MARKS_SPAWN_PATH "M0-11L6.5 6L0 2.5L-6.5 6z"

// Spawns and objects, with labels that keep clear of one another. A label that does not fit is left
// out, and its marker still has it as a tooltip.
void marks_draw(const panel *view);
