// Draws what lies over a panel's plan: the collision index, the spawns and objects, and the rulers.
#pragma once

#include "server/cli/map/floor_raster.h"

// The ground grid, less lines that would crowd together. Returns how many cells apart those drawn
// are.
unsigned overlays_draw_grid(const panel *panel);

typedef struct {
    size_t drawn, total;
} box_count;

// The upright boxes that a body on this level could meet: the largest, if there are very many.
box_count overlays_draw_boxes(const panel *panel, const floor_raster *raster);

// The frame with world coordinates, and a scale bar under that.
void overlays_draw_rulers(const panel *panel);

// A spawn's symbol, centred on the origin and facing -Z.
#define OVERLAYS_SPAWN_PATH "M0-11L6.5 6L0 2.5L-6.5 6z"

// Spawns and objects, with labels that keep clear of one another. A label that does not fit is left
// out, and its marker still has it as a tooltip.
void overlays_draw_markers(const panel *panel);
