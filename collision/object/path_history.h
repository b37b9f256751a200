// Where something has been, as a short list of points: all of the last few, and the corners of the
// way before them.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"

enum { PATH_HISTORY_POINTS = 12 };

// It is made of 32-bit numbers alone. All zero is empty.
typedef struct {
    uint32_t count;
    vec3 points[PATH_HISTORY_POINTS]; // Oldest first. The last is where it is now.
} path_history;

// A count that was copied from another machine has not been checked.
static inline int path_history_count(const path_history *path) {
    return path->count < PATH_HISTORY_POINTS ? (int)path->count : PATH_HISTORY_POINTS;
}

void path_history_add(path_history *path, vec3 point);
