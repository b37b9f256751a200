#include "server/runtime/tick_clock.h"

#include <math.h>

enum { LEAST_ROUND_RATE = 30 };

#define NO_ROUND UINT64_MAX
#define PATIENCE 0.5  // Of the time between rounds.
#define ROUNDING 1e-3 // Of a tick, so that a tick's own time is not found to be before it.

void tick_clock_init(tick_clock *clock, unsigned tick_rate, unsigned send_rate, size_t threads,
                     double now) {
    *clock = (tick_clock){.origin = now, .rate = tick_rate, .threads = threads};
    // States follow rounds, so they are evenly spaced only if whole rounds lie between them.
    clock->round_ticks = tick_rate / LEAST_ROUND_RATE;
    while (clock->round_ticks > 1 && tick_rate % (send_rate * clock->round_ticks) != 0)
        clock->round_ticks--;
}

static double time_of(const tick_clock *clock, uint64_t tick) {
    return clock->origin + (double)tick / clock->rate;
}

static uint64_t tick_at(const tick_clock *clock, double time) {
    return (uint64_t)((time - clock->origin) * clock->rate + ROUNDING);
}

static uint64_t round_after(const tick_clock *clock, uint64_t tick) {
    return tick - tick % clock->round_ticks + clock->round_ticks;
}

static uint64_t first_round(const tick_clock *clock) {
    uint64_t first = NO_ROUND;
    for (size_t i = 0; i < clock->threads; i++) {
        uint64_t round = clock->rounds[i];
        first = round && round < first ? round : first;
    }
    return first;
}

void tick_clock_set_streams(tick_clock *clock, size_t thread, size_t streams) {
    clock->streams[thread] = streams;
}

double tick_clock_plan_round(const tick_clock *clock, size_t thread, double now) {
    size_t streams = 0;
    for (size_t i = 0; i < clock->threads; i++)
        streams += clock->streams[i];
    if (!clock->round_ticks || !clock->streams[thread] || streams < LIMIT_STREAMS_READ_AT_ONCE)
        return INFINITY;
    return time_of(clock, round_after(clock, tick_at(clock, now)));
}

bool tick_clock_promise_round(tick_clock *clock, size_t thread, double time) {
    uint64_t done = atomic_exchange(&clock->rounds[thread], isinf(time) ? 0 : tick_at(clock, time));
    return done && first_round(clock) > done;
}

double tick_clock_next(const tick_clock *clock, uint64_t last) {
    uint64_t unread = first_round(clock);
    if (unread == NO_ROUND)
        return time_of(clock, last + 1);
    uint64_t round = round_after(clock, last);
    return time_of(clock, round) +
           (unread <= round ? PATIENCE * clock->round_ticks / clock->rate : 0);
}

unsigned tick_clock_due(const tick_clock *clock, uint64_t last, double now) {
    uint64_t due = tick_at(clock, now) - last;
    unsigned most = first_round(clock) == NO_ROUND ? 1 : clock->round_ticks;
    return due < most ? (unsigned)due : most;
}

unsigned tick_clock_take(const tick_clock *clock, uint64_t *last, double now) {
    if (now < tick_clock_next(clock, *last))
        return 0;
    uint64_t tick = tick_at(clock, now);
    if (first_round(clock) != NO_ROUND)
        tick -= tick % clock->round_ticks;
    if (tick <= *last) // The rounds have only just begun.
        return 0;
    unsigned ticks = tick_clock_due(clock, *last, time_of(clock, tick));
    *last = tick;
    return ticks;
}
