// Sets up a run of any target.
#include "tests/fuzz/engine.h"

#include <jansson.h>
#include <signal.h>
#include <time.h>

#include "tests/fuzz/require.h"

// A few bytes of glTF may rightly ask for gigabytes. Refusing keeps a run small and quick, and
// takes the importers through their ways out of a failed allocation.
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32";
}

const char *__ubsan_default_options(void) {
    return "print_stacktrace=1";
}

// libFuzzer's own limit is by the clock, which on a busy machine says little about the work done.
// On SIGUSR1 it prints its figures and exits with 0.
static void stop_after(time_t cpu_seconds) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct itimerspec when = {.it_value = {.tv_sec = cpu_seconds}};
    timer_t timer;
    REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
            timer_settime(timer, 0, &when, NULL) == 0);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature.
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count;
    (void)arguments;
    json_object_seed(1); // So that a seeded run repeats.
    const char *limit = getenv("FUZZ_CPU_SECONDS");
    if (limit)
        stop_after(strtol(limit, NULL, 10));
    return 0;
}
