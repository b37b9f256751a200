// The server's one source of time. Everything below the threads takes it as an argument.
#pragma once

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// 0 for the CPU clock of a thread that has ended.
static inline double clock_read(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

// Seconds since 1970, for what other machines and later runs must agree on. It can jump.
static inline double clock_date(void) {
    return clock_read(CLOCK_REALTIME);
}

// Milliseconds since 1970, as in 2026-03-02T09:14:07.246Z. Parsing also takes one with no fraction.
enum { DATE_BYTES = 40 };
void date_format(int64_t date, char out[DATE_BYTES]);
bool date_parse(const char *text, int64_t *date);

// What to add to clock_now for the date.
static inline double clock_date_offset(void) {
    return clock_date() - clock_now();
}

static inline struct timespec clock_timespec(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

// Waits until `deadline`, on clock_now's scale or INFINITY. Returns false if that passed.
static inline bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline) {
    if (isinf(deadline) && deadline > 0)
        return pthread_cond_wait(condition, lock) == 0;
    struct timespec until = clock_timespec(fmax(deadline, 0));
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) == 0;
}
