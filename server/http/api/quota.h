// How much of the API may be used: a rate for each room, and so many requests at once. Any thread
// may call.
#pragma once

#include <pthread.h>

#include "proto/fault.h"
#include "server/runtime/token_bucket.h"

// Rooms whose names hash alike share one, which keeps the table from growing.
enum { QUOTA_RATES = 4096 };

// Initialise the lock and zero the rest.
typedef struct {
    pthread_mutex_t lock;
    size_t under_way;
    token_bucket rates[QUOTA_RATES], guests;
} quota;

// `room` is empty for a request about none. It is NULL for whoever is no instructor: they share a
// rate of their own, and so cannot use up an instructor's. If it returns true, call quota_release
// at the end.
bool quota_claim(quota *quota, const char *room, double now, plain_fault *fault);
void quota_release(quota *quota);
