// What /metrics reports. Any thread may add to it or read it. Zero is a new set.
//
// It holds only numbers, under names of our own: nothing that a client chose gets into it.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "proto/names.h"
#include "server/runtime/limits.h"

enum { METRICS_TICK_BUCKETS = 12, METRICS_CACHE_LINE = 64 };

// Why a client did not get a state.
typedef enum {
    SKIP_UNREAD,         // Its socket was still full when the next one came.
    SKIP_UNACKNOWLEDGED, // Half a second of them was outstanding.
    SKIP_RATE,           // It had had its share of bytes.
    SKIP_OVERLOAD,       // The server had no time to make it.
    SKIP_COUNT
} skip_reason;

typedef enum {
    TALLY_BYTES_RECEIVED,
    TALLY_BYTES_SENT,
    TALLY_FILE_BYTES,
    TALLY_STATES_SENT,
    TALLY_CONTACTS_KEPT,
    TALLY_CONTACTS_TESTED,
    TALLY_RECORDINGS_FAILED,
    TALLY_USERS,
    TALLY_LOST_USERS,
    TALLY_ROOMS,
    TALLY_PAUSED_ROOMS,
    TALLY_STATES_SKIPPED, // One for each skip_reason.
    TALLY_COUNT = TALLY_STATES_SKIPPED + SKIP_COUNT
} tally_kind;

// One thread's share of the counts that change with every message. Only that thread writes it.
typedef struct {
    _Alignas(METRICS_CACHE_LINE) atomic_uint_fast64_t of[TALLY_COUNT];
} tallies;

static inline void tallies_set(tallies *own, unsigned kind, uint64_t value) {
    atomic_store_explicit(&own->of[kind], value, memory_order_relaxed);
}

static inline void tallies_add(tallies *own, unsigned kind, uint64_t amount) {
    tallies_set(own, kind, atomic_load_explicit(&own->of[kind], memory_order_relaxed) + amount);
}

typedef struct {
    tallies io[LIMIT_THREADS], rooms[LIMIT_THREADS];
    atomic_uint_fast64_t ticks[METRICS_TICK_BUCKETS]; // By how long they took.
    atomic_uint_fast64_t tick_nanoseconds;
    atomic_int shedding; // Room threads that are overloaded.
    atomic_uint_fast64_t refusals[ERROR_COUNT];
    atomic_uint_fast64_t rooms_written, store_failures, rooms_unwritten;
    atomic_uint_fast64_t events_written, events_dropped;
    atomic_uint_fast64_t recordings_open, recorded_bytes, recordings_bytes;
    atomic_uint_fast64_t rooms_claimed, rooms_lost;
} metrics;

// One tick of all the rooms on a thread, with the inputs that it took in and the states that it
// made.
void metrics_add_tick(metrics *counts, double seconds);

// The sum over all threads.
uint64_t metrics_total(const metrics *counts, unsigned kind);

// Each prints in Prometheus's text format.
void metrics_print(const metrics *counts, FILE *out);
void metrics_print_gauge(FILE *out, const char *name, const char *help, double value);
