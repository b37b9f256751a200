// What /metrics reports. Any thread may add to it or read it. Zero is a new set.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { METRICS_TICK_BUCKETS = 12 };

typedef struct {
    atomic_uint_fast64_t ticks[METRICS_TICK_BUCKETS]; // By how long they took.
    atomic_uint_fast64_t tick_nanoseconds;
    atomic_int shedding; // Room threads that are overloaded.
} metrics;

// One tick of all the rooms on a thread, with the inputs that it took in and the states that it
// made.
void metrics_add_tick(metrics *counts, double seconds);

// In Prometheus's text format.
void metrics_print(const metrics *counts, FILE *out);
