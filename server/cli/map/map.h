// The floor plan that `holdfast inspect --map` draws.
#pragma once

#include "scene/reach/reach.h"
#include "scene/scene.h"

// One SVG document, for the caller to free. It fills in `reach`, and releases its navigation grid.
// The search gets what loading the scene on this thread has left of a few seconds of CPU time.
char *map_draw(const scene *scene, reach *reach);

// The same, with this much CPU time for the search in place of the usual.
char *map_draw_within(const scene *scene, double seconds, reach *reach);
