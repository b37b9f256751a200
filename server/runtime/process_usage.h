// How much of the processor time that is open to it the server uses, and how much memory.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <sys/types.h>

#include "server/runtime/limits.h"

// The cores that this process may use, by its affinity and by its control groups' quotas.
double usage_cores(void);

// The quota alone, in cores, or INFINITY. The paths are of /proc/self/cgroup and /sys/fs/cgroup.
double usage_quota(const char *membership, const char *mount);

// A thread's CPU clock, for other threads to read. Zero is one that has not started.
typedef atomic_int usage_clock;
void usage_publish(usage_clock *own);

// Seconds of processor time.
typedef struct {
    double process, own;
    double busiest_other;
} usage_times;

// Zero is a new one.
typedef struct {
    double process, own, others[LIMIT_THREADS];
} usage_meter;

// What the process, the calling thread and the `others` have used since the last call.
usage_times usage_measure(usage_meter *meter, const usage_clock *others, size_t count);

// The calling thread's processor time to within a millisecond, at nearly the cost of clock_now. So
// time in which the thread did not run is charged to nobody's work. Zero is a new one.
typedef struct {
    double checked_at, used, last;
} usage_stopwatch;
double usage_read_stopwatch(void *stopwatch);

typedef struct {
    double seconds, resident_bytes;
    double allocated_bytes; // 0 where the allocator is not jemalloc.
} usage_footprint;

usage_footprint usage_of_process(void);

// Of this process or a child; 0 if it has gone.
double usage_resident_bytes(pid_t process);
