// One view from above: a level of the scene, within a window. X is to the right, and -Z is up.
#pragma once

#include <stdio.h>

#include "scene/scene.h"
#include "server/cli/map/levels.h"

// Walls are cut this far above the floor, as in an architect's plan.
#define PANEL_CUT_HEIGHT 1.2F

// In pixels, from the panel's top left corner.
typedef struct {
    float x, y;
} pixel;

typedef struct panel {
    FILE *out;
    const scene *scene;
    const nav_grid *nav;
    const level_list *all;
    const level *shown;
    size_t number;   // From 1.
    size_t close_up; // Of the spawn with this number, from 1; or 0.
    region window;   // Its heights mean nothing.
    float scale;     // Pixels a metre.
    size_t budget;   // The most lines of one kind that it may draw.
    double seconds;  // Of CPU time, for its lines.
} panel;

static inline pixel panel_pixel(const panel *panel, vec3 point) {
    return (pixel){(point.x - panel->window.low.x) * panel->scale,
                   (point.z - panel->window.low.z) * panel->scale};
}

static inline pixel panel_size(const panel *panel) {
    return panel_pixel(panel, panel->window.high);
}

// Whether something that stands at `point` belongs in the panel.
static inline bool panel_holds(const panel *panel, vec3 point) {
    region window = panel->window;
    return level_holds(panel->shown, point.y) && point.x >= window.low.x &&
           point.x <= window.high.x && point.z >= window.low.z && point.z <= window.high.z;
}
