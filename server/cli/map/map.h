// The floor plan that `holdfast inspect --map` draws.
#pragma once

#include "scene/reach/reach.h"
#include "scene/scene.h"

// One SVG document, for the caller to free. It fills in `reach`, and releases its navigation grid.
char *map_draw(const scene *scene, reach *reach);
