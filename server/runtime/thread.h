// Starts one of the server's threads.
#pragma once

#include <pthread.h>
#include <string.h>

#include "base/failure.h"

// `what` names it in the error, as in "a room thread".
static inline bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
                                const char *what, failure *error) {
    int status = pthread_create(thread, NULL, run, argument);
    if (status != 0)
        failure_set(error, "cannot start %s: %s", what, strerror(status));
    return status == 0;
}
