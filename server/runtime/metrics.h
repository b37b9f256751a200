// What /metrics reports. Any thread may add to it or read it. Zero is a new set.
//
// It holds numbers, under names of our own. All that a client chose in it is the names of a few
// rooms, which have no character that a label would need escaped.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "proto/messages.h"
#include "proto/names.h"
#include "server/runtime/limits.h"

enum { METRICS_TICK_BUCKETS = 12, METRICS_CACHE_LINE = 64, METRICS_NAMED_ROOMS = 32 };

// Why a client did not get a state.
typedef enum {
    SKIP_UNREAD,         // Its socket was still full when the next one came.
    SKIP_UNACKNOWLEDGED, // Half a second of them was outstanding.
    SKIP_RATE,           // It had had its share of bytes.
    SKIP_OVERLOAD,       // The server had no time to make it.
    SKIP_COUNT
} skip_reason;

typedef enum {
    COUNTER_BYTES_RECEIVED,
    COUNTER_BYTES_SENT,
    COUNTER_FILE_BYTES,
    COUNTER_STATES_SENT,
    COUNTER_CONTACTS_KEPT,
    COUNTER_CONTACTS_TESTED,
    COUNTER_RECORDINGS_FAILED,
    COUNTER_USERS,
    COUNTER_LOST_USERS,
    COUNTER_ROOMS,
    COUNTER_PAUSED_ROOMS,
    COUNTER_STATES_SKIPPED, // One for each skip_reason.
    COUNTER_COUNT = COUNTER_STATES_SKIPPED + SKIP_COUNT
} counter_kind;

// One thread's share of the counts that change with every message. Only that thread writes it.
typedef struct {
    _Alignas(METRICS_CACHE_LINE) atomic_uint_fast64_t of[COUNTER_COUNT];
} counters;

static inline void counters_set(counters *counters, unsigned kind, uint64_t value) {
    atomic_store_explicit(&counters->of[kind], value, memory_order_relaxed);
}

static inline void counters_add(counters *counters, unsigned kind, uint64_t amount) {
    counters_set(counters, kind,
                 atomic_load_explicit(&counters->of[kind], memory_order_relaxed) + amount);
}

typedef struct {
    counters io[LIMIT_THREADS], rooms[LIMIT_THREADS];
    atomic_uint_fast64_t ticks[METRICS_TICK_BUCKETS]; // By how long they took.
    atomic_uint_fast64_t tick_nanoseconds;
    atomic_int shedding; // Room threads that are overloaded.
    atomic_int slowed;   // Budgets that rooms are over...
    struct {
        char room[PROTO_MAX_ROOM_NAME + 1];
        const char *what;         // NULL in a free place.
    } named[METRICS_NAMED_ROOMS]; // ...and the first of those, under a lock.
    atomic_uint_fast64_t refusals[ERROR_COUNT];
    atomic_uint_fast64_t rooms_written, store_failures, rooms_unwritten;
    atomic_uint_fast64_t events_written, events_dropped;
    atomic_uint_fast64_t recordings_open, recorded_bytes, recordings_bytes;
    atomic_uint_fast64_t rooms_claimed, rooms_lost;
} metrics;

// One tick of all the rooms on a thread, with the inputs that it took in and the states that it
// made.
void metrics_add_tick(metrics *metrics, double seconds);

// A room has come to be slowed, or is so no longer and gives up its place in the list.
void metrics_note_slowed(metrics *metrics, unsigned *place, bool slowed);

// Returns the room's place, from 1, or 0 while the list is full. `what` is a literal.
unsigned metrics_list_slowed(metrics *metrics, const char *room, const char *what);

// The sum over all threads.
uint64_t metrics_total(const metrics *metrics, unsigned kind);

// Each prints in Prometheus's text format.
void metrics_print(const metrics *metrics, FILE *out);
void metrics_print_gauge(FILE *out, const char *name, const char *help, double value);
