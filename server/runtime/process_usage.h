// How much of the processor time that is open to it the server uses, and how much memory.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <sys/types.h>

#include "server/runtime/limits.h"

// The cores that this process may use, by its affinity and by its container's quota.
double usage_cores(void);

// A thread's CPU clock, for other threads to read. Zero is one that has not started.
typedef atomic_int usage_clock;
void usage_publish(usage_clock *own);

// Set `cores` and zero the rest.
typedef struct {
    double cores;
    double at, process, own, others[LIMIT_THREADS];
} usage_meter;

// The greatest share, since the last call, that the process took of its cores, or that the calling
// thread or one of the `others` took of one core.
double usage_measure(usage_meter *meter, const usage_clock *others, size_t count, double now);

typedef struct {
    double seconds, resident_bytes;
    double allocated_bytes; // 0 where the allocator is not jemalloc.
} usage_footprint;

usage_footprint usage_of_process(void);

// Of this process or a child; 0 if it has gone.
double usage_resident_bytes(pid_t process);
