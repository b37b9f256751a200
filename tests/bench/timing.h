// Times cases in turns, so that whatever else the machine does falls on all alike.
#pragma once

#include <stddef.h>

enum { TIMING_MAX_CASES = 8, TIMING_MAX_REPEATS = 1000 };

typedef struct {
    void (*prepare)(void *context); // Not timed. May be NULL.
    void (*run)(void *context);     // NULL for a case that is absent, whose time is then NaN.
    void *context;
} timed_case;

// Sets each case's median, in microseconds of this thread's CPU time.
void time_in_turns(const timed_case *cases, size_t count, int repeats, double *medians);
