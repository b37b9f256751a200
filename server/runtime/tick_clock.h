// When the rooms tick, and when the I/O threads read for them. All threads keep to one clock.
//
// Waking for an input costs about as much as solving it, and nobody sees the result before the next
// state. So once many clients stream inputs, the I/O threads read them in *rounds*, one before each
// state and at least 30 a second. The room threads wait for a round, and then run the ticks that it
// has brought the inputs of.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "server/runtime/limits.h"

typedef struct {
    double origin; // The time of tick 0.
    unsigned rate;
    unsigned round_ticks; // From one round to the next. 0 if ticks are too rare for rounds.
    size_t threads;
    // Of each I/O thread:
    atomic_size_t streams[LIMIT_THREADS];
    _Atomic uint64_t rounds[LIMIT_THREADS]; // The tick of its next round, or 0.
} tick_clock;

void tick_clock_init(tick_clock *clock, unsigned tick_rate, unsigned send_rate, size_t threads,
                     double now);

// ---- For an I/O thread

// So many of its clients stream inputs.
void tick_clock_set_streams(tick_clock *clock, size_t thread, size_t streams);

// Returns the time of its next round, or INFINITY if it is to read everything as it comes.
double tick_clock_plan_round(const tick_clock *clock, size_t thread, double now);

// It has mailed all that it has read, and will read again at a time from tick_clock_plan_round.
// Returns whether the room threads were waiting for it alone, and so are to be woken.
bool tick_clock_promise_round(tick_clock *clock, size_t thread, double time);

// ---- For a room thread, whose `last` tick starts at 0

// When to tick. A round that is late is waited for, but not for long.
double tick_clock_next(const tick_clock *clock, uint64_t last);

// How many ticks are due, though they may still wait for a round. Ticks that were missed are not
// made up: the next ones cover their time.
unsigned tick_clock_due(const tick_clock *clock, uint64_t last, double now);

// How many to run now, which `last` moves past.
unsigned tick_clock_take(const tick_clock *clock, uint64_t *last, double now);
