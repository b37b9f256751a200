#include "tests/bench/timing.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static double thread_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_of(const timed_case *timed) {
    if (!timed->run)
        return NAN;
    if (timed->prepare)
        timed->prepare(timed->context);
    double start = thread_microseconds();
    timed->run(timed->context);
    return thread_microseconds() - start;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void time_in_turns(const timed_case *cases, size_t count, int repeats, double *medians) {
    double times[TIMING_MAX_CASES][TIMING_MAX_REPEATS];
    for (int repeat = 0; repeat < repeats; repeat++)
        for (size_t i = 0; i < count; i++)
            times[i][repeat] = time_of(&cases[i]);
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], repeats, sizeof **times, compare_times);
        medians[i] = times[i][repeats / 2];
    }
}
