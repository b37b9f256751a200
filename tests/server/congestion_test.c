// The controller alone, on a simulated link with a buffer that never overflows.
#include <math.h>
#include <stdlib.h>

#include "server/session/congestion.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define KBIT (1000.0 / 8)
#define MOST_RATE (940 * KBIT)
#define PERIOD (1.0 / 30)
enum { MOST_STATES = 4096 };

typedef struct {
    double rate, trip, jitter; // The link's. The test may change them as it goes.
    double reading;            // Seconds that the client takes over each state.
    unsigned stride;           // It acknowledges each state whose tick is a multiple of this.

    congestion control;
    random_source random;
    double now, free_at, credit;
    uint64_t count, answered;
    double read[MOST_STATES]; // When the client has each tick.
} simulation;

// Of the states that were sent during one call of `run`. Lateness is beyond the link's own trip.
typedef struct {
    double rate, states, mean_late, most_late;
} outcome;

static simulation *start(double rate, double trip, unsigned stride) {
    simulation *link = calloc(1, sizeof *link);
    *link = (simulation){
        rate,          trip,       .stride = stride, .control = congestion_start(MOST_RATE, 30),
        .random = {7}, .now = 1000};
    congestion_guess_trip(&link->control, trip);
    return link;
}

// Acknowledgements are read just before a state is made, and ride on the client's next frame.
static void take_acks(simulation *link) {
    while (link->answered < link->count &&
           link->read[link->answered + 1] + link->trip / 2 + 0.008 <= link->now)
        if (++link->answered % link->stride == 0)
            congestion_acknowledge(&link->control, link->answered, link->now);
}

static double send_state(simulation *link, double bytes) {
    uint64_t tick = ++link->count;
    ck_assert_uint_lt(tick, MOST_STATES);
    congestion_sent(&link->control, tick, (size_t)bytes, tick % link->stride == 0, link->now);
    link->free_at = fmax(link->free_at, link->now) + bytes / link->rate;
    double arrival =
        link->free_at + link->trip / 2 + random_between(&link->random, 0, (float)link->jitter);
    link->read[tick] = fmax(arrival, link->read[tick - 1]) + link->reading;
    return link->read[tick] - link->now - link->trip / 2;
}

static outcome run(simulation *link, double seconds) {
    outcome seen = {0};
    for (long sends = lround(seconds / PERIOD); sends > 0; sends--) {
        link->now += PERIOD;
        take_acks(link);
        double rate = link->control.rate;
        link->credit = fmin(link->credit + rate * PERIOD, rate / 4);
        if (link->credit < 0 || !congestion_may_send(&link->control, 0, link->now))
            continue;
        double bytes = fmax(rate * PERIOD, 600);
        link->credit -= bytes;
        double late = send_state(link, bytes);
        seen = (outcome){seen.rate + bytes, seen.states + 1, seen.mean_late + late,
                         fmax(seen.most_late, late)};
    }
    return (outcome){seen.rate / seconds, seen.states / seconds, seen.mean_late / seen.states,
                     seen.most_late};
}

static void expect_well_used(simulation *link, double most_late) {
    outcome seen = run(link, 20);
    ck_assert_double_ge(seen.rate, 0.85 * link->rate);
    ck_assert_double_ge(seen.states, 29);
    ck_assert_double_le(seen.mean_late, most_late / 2);
    ck_assert_double_le(seen.most_late, most_late);
}

static void expect_all(simulation *link, double seconds) {
    outcome seen = run(link, seconds);
    ck_assert_double_ge(seen.rate, 0.97 * MOST_RATE);
    ck_assert_double_ge(seen.states, 29.9);
}

START_TEST(a_slow_link_is_mostly_filled_and_keeps_a_short_queue) {
    for (unsigned stride = 1; stride <= 3; stride += 2) {
        for (int kilobits = 250; kilobits <= 750; kilobits += 250) {
            for (int trip = 0; trip <= 200; trip += 100) {
                simulation *link = start(kilobits * KBIT, trip / 1000.0, stride);
                run(link, 4);
                expect_well_used(link, 0.3);
                free(link);
            }
        }
    }
}

START_TEST(the_rate_follows_a_link_down_and_up_within_seconds) {
    for (unsigned stride = 1; stride <= 3; stride += 2) {
        simulation *link = start(5000 * KBIT, 0.04, stride);
        expect_all(link, 10);
        link->rate = 500 * KBIT;
        ck_assert_double_le(run(link, 2).most_late, 0.6);
        expect_well_used(link, 0.3);
        link->rate = 250 * KBIT;
        ck_assert_double_le(run(link, 2).most_late, 0.6);
        expect_well_used(link, 0.3);
        link->rate = 5000 * KBIT;
        run(link, 4);
        expect_all(link, 5);
        free(link);
    }
}

START_TEST(a_good_link_gets_everything_however_long_or_uneven) {
    const double links[][2] = {{0.3, 0}, {0.7, 0}, {1.2, 0}, {0.05, 0.05}, {0.3, 0.1}};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        for (unsigned stride = 1; stride <= 3; stride += 2) {
            simulation *link = start(2000 * KBIT, links[i][0], stride);
            link->jitter = links[i][1];
            run(link, 3);
            expect_all(link, 30);
            free(link);
        }
    }
}

START_TEST(a_way_that_becomes_longer_is_not_taken_for_a_queue_for_long) {
    for (int trip = 150; trip < 1000; trip += 275) {
        simulation *link = start(5000 * KBIT, 0.02, 1);
        run(link, 5);
        link->trip = trip / 1000.0;
        run(link, 2 + 4 * link->trip);
        expect_all(link, 10);
        free(link);
    }
}

START_TEST(a_stall_costs_nothing_once_it_is_over) {
    for (int stall = 200; stall < 4000; stall *= 2) {
        simulation *link = start(20000 * KBIT, 0.03, 1);
        run(link, 5);
        link->free_at = link->now + stall / 1000.0;
        run(link, stall / 1000.0 + 0.2);
        expect_all(link, 2);
        free(link);
    }
}

START_TEST(a_queue_that_was_there_from_the_start_is_drained_too) {
    simulation *link = start(500 * KBIT, 0.02, 1);
    link->control = congestion_start(MOST_RATE, 30);
    link->free_at = link->now + 1.5; // The welcome.
    run(link, 8);
    expect_well_used(link, 0.3);
    free(link);
}

START_TEST(a_client_that_reads_slowly_is_not_taken_for_a_long_way) {
    simulation *link = start(20000 * KBIT, 0.01, 1);
    link->reading = 0.1;
    run(link, 10);
    ck_assert_double_le(run(link, 60).mean_late, 0.8);
    free(link);
}

TEST_CASE(congestion, a_slow_link_is_mostly_filled_and_keeps_a_short_queue,
          the_rate_follows_a_link_down_and_up_within_seconds,
          a_good_link_gets_everything_however_long_or_uneven,
          a_way_that_becomes_longer_is_not_taken_for_a_queue_for_long,
          a_stall_costs_nothing_once_it_is_over,
          a_queue_that_was_there_from_the_start_is_drained_too,
          a_client_that_reads_slowly_is_not_taken_for_a_long_way)
