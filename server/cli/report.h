// What `inspect` says about a scene, and the answer to an upload. `reach` is NULL if no map was
// made.
#pragma once

#include "scene/reach/reach.h"
#include "scene/scene.h"

void report_print_text(const scene *scene, const reach *reach);

// One object, on one line. The caller frees it.
char *report_json(const scene *scene, const reach *reach);

// The given masses of the object with this id and of all its parts.
double report_total_mass(const scene_description *description, uint32_t id);

// Static triangles: those of a layer, and those that can be climbed.
size_t report_layer_triangles(const scene_description *description, uint32_t layer);
size_t report_climbable_triangles(const scene_description *description);
