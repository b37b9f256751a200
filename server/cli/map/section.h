// Draws walls as a cut through the scene, and in thinner lines what lies below the cut.
//
// The cut keeps its height over the nearest floor, so it follows ramps, stairs and terraces.
#pragma once

#include "server/cli/map/floor_raster.h"

// Returns false if the scene has more detail than could be drawn.
bool section_draw(const panel *panel, const floor_raster *raster);
