#include "server/runtime/process_usage.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/comma_list.h"
#include "server/runtime/clock.h"
#include "server/runtime/file_path.h"

#define STOPWATCH_CHECK_SECONDS 0.001

// Builds with a sanitizer have another allocator.
int mallctl(const char *name, void *old, size_t *old_size, void *new, size_t new_size)
    __attribute__((weak));

// The first two numbers of a file. What is missing, or is a word such as "max", is 0.
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    FILE *file = fopen(file_path_format("%s/%s", folder, name).text, "re");
    char line[128], *rest = line;
    bool read = file && fgets(line, sizeof line, file);
    numbers[0] = read ? strtod(line, &rest) : 0;
    numbers[1] = read ? strtod(rest, NULL) : 0;
    if (file)
        fclose(file);
}

static double quota_of(const char *folder) {
    double quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] > 0 && quota[1] > 0)
        return quota[0] / quota[1];
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    return quota[0] > 0 && period[0] > 0 ? quota[0] / period[0] : INFINITY;
}

// Each line is "ID:CONTROLLERS:GROUP", with no controllers in version 2. A group is held to the
// quotas of those above it, and a container sees its own as the root.
double usage_quota(const char *membership, const char *mount) {
    double least = INFINITY;
    FILE *file = fopen(membership, "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group || (*controllers && !comma_list_have(controllers, "cpu")))
            continue;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            least =
                fmin(least, quota_of(file_path_format("%s/%s%s", mount, controllers, group).text));
        }
    }
    if (file)
        fclose(file);
    return least;
}

double usage_cores(void) {
    cpu_set_t allowed;
    return fmin(sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
                usage_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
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

usage_times usage_measure(usage_meter *meter, const usage_clock *others, size_t count) {
    usage_times used = {spent(CLOCK_PROCESS_CPUTIME_ID, &meter->process),
                        spent(CLOCK_THREAD_CPUTIME_ID, &meter->own), 0};
    for (size_t i = 0; i < count; i++)
        if (atomic_load(&others[i]))
            used.busiest_other =
                fmax(used.busiest_other, spent(atomic_load(&others[i]), &meter->others[i]));
    return used;
}

// The thread's own clock takes a system call, so between readings of it the wall's stands in.
double usage_read_stopwatch(void *stopwatch) {
    usage_stopwatch *watch = stopwatch;
    double now = clock_now();
    if (now - watch->checked_at > STOPWATCH_CHECK_SECONDS) {
        watch->used = clock_read(CLOCK_THREAD_CPUTIME_ID);
        watch->checked_at = now;
    }
    return watch->last = fmax(watch->last, watch->used + now - watch->checked_at);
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
