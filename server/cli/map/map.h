// The floor plan that `holdfast inspect --map` draws.
#pragma once

#include <stdio.h>

#include "scene/reach/reach.h"
#include "scene/scene.h"

// Writes one SVG document. The caller checks the stream for errors.
void map_write(FILE *out, const scene *scene, const reach *reach);
