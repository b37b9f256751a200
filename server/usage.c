#include "server/usage.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// The file holds "max PERIOD" or "QUOTA PERIOD".
static double quota(void) {
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return INFINITY;
    if (!fgets(line, sizeof line, file))
        line[0] = '\0';
    fclose(file);
    char *rest;
    double allowed = strtod(line, &rest);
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
    struct timespec used;
    if (clock_gettime(clock, &used) != 0)
        return 0;
    double before = *last;
    *last = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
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
