// Divides the time that a room thread has for one kind of work between its rooms.
//
// Each round of ticks has a pool of time. A room that needs less than an equal part of it gets all
// that it needs, and the heavy rooms share the rest evenly. One that takes more than its part is in
// debt, and sits out rounds until that is paid.
#pragma once

#include <stddef.h>

#include "base/budget.h"

// The processor time that the thread has used, in seconds. With no `read`, work takes no time.
typedef struct {
    double (*read)(void *context);
    void *context;
} work_clock;

static inline double work_clock_read(const work_clock *clock) {
    return clock->read ? clock->read(clock->context) : 0;
}

// Zero is a new one.
typedef struct {
    double pool, heavy_pool;
    double part;   // What one room may take in a round, in the long run...
    double slice;  // ...and at once, if it is heavy.
    double least;  // What any room that is not in debt gets.
    double earned; // The sum of the parts so far.

    // Of the round under way.
    double taken_by_light, taken_by_heavy; // By what the rooms were before their turns...
    double light_seconds, largest_light;   // ...and by what they have proved to be.
    size_t heavy_rooms;
} time_share;

// A room's. Zero is a new one.
typedef struct {
    double paid_at; // The share's `earned` at which it is out of debt.
    double last;    // What its last turn took.
    double overrun; // How long its work goes on once it is told to stop, over how long it had run.
    bool heavy;
} time_account;

// Ends a round and begins the next. A heavy room may save up its part of `saved_rounds` rounds, for
// work that is better done seldom than in small pieces.
void time_share_begin_round(time_share *share, double pool, size_t rooms, unsigned saved_rounds);

// One room's work in one round, which may come in several stretches. It is not to be moved.
typedef struct {
    const work_clock *clock;
    work_budget budget;
    double left; // Until the work is told to stop.
    double assured, started, seconds;
    bool stopped; // It was told to.
    bool cut;     // Some of it was left undone.
} time_turn;

// The room gets `assured` seconds whatever the share has left, and owes nothing for them.
void time_turn_begin(time_turn *turn, const time_share *share, const time_account *account,
                     const work_clock *clock, double assured);

// These take the clock's reading.
const work_budget *time_turn_start(time_turn *turn, double reading);
void time_turn_stop(time_turn *turn, bool whole, double reading);

void time_turn_end(const time_turn *turn, time_share *share, time_account *account);
