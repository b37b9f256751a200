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
} paving;

paving paving_lay(const panel *view);

// The nearest tile.
const tile *paving_at(const paving *floor, vec3 point);

void paving_draw(const paving *floor, const panel *view);
