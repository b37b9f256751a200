// The grasp suite: recorded hands at scanned objects. docs/performance.md has the method.
#pragma once

#include <stdio.h>

#include "tests/grasps/gesture.h"

typedef struct {
    unsigned reaches, closed, held; // All; those that close around the object; those of them held.
    unsigned strays;                // Held, of those that do not close around it.
    unsigned wrapped;               // Held with two or more of the palm and fingers touching.
    unsigned dropped;               // Every reach that closed and held goes on to a carry.
    unsigned late;                  // Releases over 100 ms after the opening.
    float slowest;                  // Of the releases.
    unsigned passes, touched, snatched;
    unsigned squeezes, squeezes_held, squeezes_wrapped, squeezes_dropped;
    float jump, depth, stretch; // The worst.
} score;

enum { GRASPS_MAX_ROWS = 64, GRASPS_RATE_COUNT = 5 };

extern const int GRASPS_RATES[GRASPS_RATE_COUNT];

typedef struct {
    char name[64];
    score sum;
} score_row;

typedef struct {
    score total;
    score_row rows[GRASPS_MAX_ROWS]; // By object, recording, rate, noise and size of hand.
    int row_count;
} scores;

// Each round takes every gesture, and a controller, to every object once.
bool grasps_run(const char *data, unsigned rounds, unsigned seed, scores *found, failure *error);

// Describes the first target that is missed, or returns NULL.
const char *grasps_miss(const score *total);

static inline double grasps_percent(unsigned part, unsigned whole) {
    return whole ? 100.0 * part / whole : 0;
}

void grasps_print(FILE *out, const scores *found);
