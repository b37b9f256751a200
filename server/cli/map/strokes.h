// Collects any number of line segments, and draws a bounded number that look the same.
//
// Ends are snapped to a lattice, and segments along one line are joined. While too many are left,
// the lattice is made twice as coarse.
#pragma once

#include "server/cli/map/panel.h"

typedef struct {
    list lines;
    size_t budget;
    float spacing; // Of the lattice, in pixels.
} strokes;

strokes strokes_create(size_t budget);

// The ends are within the panel, or close to it.
void strokes_add(strokes *set, pixel from, pixel to);

// Writes one path, and releases the set. Returns false if detail was lost that an eye could see.
bool strokes_finish(strokes *set, FILE *out);
