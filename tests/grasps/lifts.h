// The grasp suite's recorded lifts, each played in several styles. docs/performance.md has the
// method.
#pragma once

#include <stdio.h>

#include "base/failure.h"

typedef enum { LIFTS_AS_RECORDED, LIFTS_NOISY, LIFTS_CLOSED, LIFTS_BOTH, LIFTS_STYLES } lifts_style;

typedef struct {
    unsigned played, taken, kept;
    float distance, angle, offset; // The medians of those that were taken.
    float depth;                   // The worst.
    unsigned releases, late;
    float release, slowest; // The median, and the worst.
} lifts_score;

// The lifts as recorded are played once at each rate, and the other styles once a round.
bool lifts_run(const char *data, unsigned rounds, unsigned seed, lifts_score found[LIFTS_STYLES],
               failure *error);

// Describes the first target that is missed, or returns NULL.
const char *lifts_miss(const lifts_score found[LIFTS_STYLES]);

void lifts_print(FILE *out, const lifts_score found[LIFTS_STYLES]);
