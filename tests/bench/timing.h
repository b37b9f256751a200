// Times rivals in turns, so that whatever else the machine does falls on all alike.
#pragma once

#include <stddef.h>

enum { RACE_MAX_RIVALS = 8, RACE_MAX_REPEATS = 1000 };

typedef struct {
    void (*prepare)(void *context); // Not timed. May be NULL.
    void (*run)(void *context);     // NULL for a rival that is absent, whose time is then NaN.
    void *context;
} rival;

// Sets each rival's median, in microseconds of this thread's CPU time.
void race(const rival *rivals, size_t count, int repeats, double *medians);
