#include "server/metrics.h"

#include <inttypes.h>

// The last bucket has no bound.
static const double TICK_BOUNDS[METRICS_TICK_BUCKETS - 1] = {
    0.0005, 0.001, 0.002, 0.004, 0.006, 0.008, 0.01, 0.012, 0.016, 0.033, 0.1};

void metrics_add_tick(metrics *counts, double seconds) {
    int bucket = 0;
    while (bucket < METRICS_TICK_BUCKETS - 1 && seconds > TICK_BOUNDS[bucket])
        bucket++;
    counts->ticks[bucket]++;
    counts->tick_nanoseconds += (uint64_t)(seconds * 1e9);
}

void metrics_print(const metrics *counts, FILE *out) {
    fputs("# HELP holdfast_tick_seconds How long a thread took to tick all of its rooms.\n"
          "# TYPE holdfast_tick_seconds histogram\n",
          out);
    uint64_t ticks = 0;
    for (int bucket = 0; bucket < METRICS_TICK_BUCKETS - 1; bucket++) {
        ticks += counts->ticks[bucket];
        fprintf(out, "holdfast_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", TICK_BOUNDS[bucket],
                ticks);
    }
    ticks += counts->ticks[METRICS_TICK_BUCKETS - 1];
    fprintf(out,
            "holdfast_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
            "holdfast_tick_seconds_sum %.6f\n"
            "holdfast_tick_seconds_count %" PRIu64 "\n"
            "# HELP holdfast_overloaded_threads Room threads that shed states and refuse joins.\n"
            "# TYPE holdfast_overloaded_threads gauge\n"
            "holdfast_overloaded_threads %d\n",
            ticks, (double)counts->tick_nanoseconds * 1e-9, ticks, atomic_load(&counts->shedding));
}
