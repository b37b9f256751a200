// A limit on the calling thread's CPU time, so that a busy machine gives the same result.
#pragma once

#include <stdbool.h>
#include <time.h>

typedef struct {
    double at; // Seconds.
    unsigned asked;
    bool passed;
} deadline;

static inline double deadline_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline deadline deadline_in(double seconds) {
    return (deadline){.at = deadline_now() + seconds};
}

// Reading the clock is a system call, so it is done only now and then.
static inline bool deadline_has_passed(deadline *limit) {
    if (!limit->passed && limit->asked++ % 32 == 0)
        limit->passed = deadline_now() >= limit->at;
    return limit->passed;
}
