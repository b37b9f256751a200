#include "server/runtime/process_usage.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/file_path.h"

// Builds with a sanitizer have another allocator.
int mallctl(const char *name, void *old, size_t *old_size, void *new, size_t new_size)
    __attribute__((weak));

// The file holds "max PERIOD" or "QUOTA PERIOD".
static double quota(void) {
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return INFINITY;
    char line[128], *rest = line;
    double allowed = fgets(line, sizeof line, file) ? strtod(line, &rest) : 0;
    fclose(file);
    return allowed > 0 ? allowed / strtod(rest, NULL) : INFINITY;
}

double usage_cores(void) {
    cpu_set_t allowed;
    return fmin(sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
                quota());
}

void usage_publish(usage_clock *own) {
    clockid_t clock;
    if (pthread_getcpuclockid(pthread_self(), &clock) == 0)
        atomic_store(own, clock);
}

// The seconds since `*last`, which then moves on. None for a thread that has ended.
static double spent(clockid_t clock, double *last) {
    double before = *last;
    *last = fmax(before, clock_read(clock));
    return *last - before;
}

double usage_measure(usage_meter *meter, const usage_clock *others, size_t count, double now) {
    double most = fmax(spent(CLOCK_PROCESS_CPUTIME_ID, &meter->process) / meter->cores,
                       spent(CLOCK_THREAD_CPUTIME_ID, &meter->own));
    for (size_t i = 0; i < count; i++)
        if (atomic_load(&others[i]))
            most = fmax(most, spent(atomic_load(&others[i]), &meter->others[i]));
    double elapsed = now - meter->at;
    meter->at = now;
    return most / elapsed;
}

static size_t allocated_bytes(void) {
    uint64_t refresh = 1;
    size_t allocated = 0;
    size_t size = sizeof allocated;
    if (mallctl && mallctl("epoch", NULL, NULL, &refresh, sizeof refresh) == 0)
        mallctl("stats.allocated", &allocated, &size, NULL, 0);
    return allocated;
}

double usage_resident_bytes(pid_t process) {
    FILE *file = fopen(file_path_format("/proc/%d/statm", (int)process).text, "re");
    if (!file)
        return 0;
    char line[128];
    const char *pages = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return pages ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

usage_footprint usage_of_process(void) {
    return (usage_footprint){clock_read(CLOCK_PROCESS_CPUTIME_ID), usage_resident_bytes(getpid()),
                             (double)allocated_bytes()};
}
