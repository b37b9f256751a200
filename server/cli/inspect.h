// `holdfast inspect`: loads and bakes a scene, and reports on it.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *scene; // A path, or NULL for the built-in workshop.
    const char *map;   // Where to draw the floor plan, or NULL.
    bool json;         // One JSON object, and not text for a person.
} inspect_options;

// Reports to standard output. Returns the exit status: 0, 2 for a scene that cannot be loaded, or 1
// when the report or the map cannot be written. The cause goes to standard error.
int inspect_run(inspect_options options);
