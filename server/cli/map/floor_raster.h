// A panel's floor as square tiles: how each is reached, and how high the floor is around it.
#pragma once

#include "server/cli/map/panel.h"

typedef struct {
    float floor; // The height of the nearest floor, from which walls are cut.
    uint8_t paint;
} tile;

typedef struct {
    vec3 corner;
    float tile_size;
    int columns, rows;
    float lowest, highest; // Of all `floor`s.
    tile *tiles;           // The caller frees them.
} floor_raster;

floor_raster floor_raster_create(const panel *panel);

// The nearest tile.
const tile *floor_raster_at(const floor_raster *raster, vec3 point);

void floor_raster_draw(const floor_raster *raster, const panel *panel);
