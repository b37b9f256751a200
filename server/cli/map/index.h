// Draws the index that walking uses: the ground grid, and the obstacles' upright boxes.
#pragma once

#include "server/cli/map/floor_raster.h"

// Leaves out lines that would crowd together. Returns how many cells apart those drawn are.
unsigned index_draw_grid(const panel *view);

typedef struct {
    size_t drawn, total;
} box_count;

// Draws the boxes that a body on this level could meet: the largest, if there are very many.
box_count index_draw_boxes(const panel *view, const paving *floor);
