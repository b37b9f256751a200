#include "server/session/congestion.h"

#include <math.h>

#define LEAST_RATE 2000.0
#define BLIND_SECONDS 0.2 // Of the most rate.
// States are let out unacknowledged for a round trip of up to the first, and the second on top.
#define LONGEST_TRIP 1.5
#define ANSWER_SECONDS 0.3

// Seconds. A round trip shows a queue if it is this much over the least, beyond the jitter and the
// send period for which an acknowledgement may wait. It allows for the state's own time on the
// wire.
#define QUEUE_TOLERANCE 0.045
// A queue is believed once it has grown for the first time, or has stood for the second.
#define GROWING_SECONDS 0.12
#define STANDING_SECONDS 0.4
#define TRIP_CHANGE 0.025 // Less is no change.
#define DRAIN_SECONDS 0.6 // In which a queue should go...
#define EMPTY_SECONDS 0.2 // ...and for which it must then stay gone.

// Shares of the link's rate: while draining, and when rising starts.
#define LEAST_DRAINING 0.3
#define MOST_DRAINING 0.75
#define RESTART 0.85

congestion congestion_start(double most_rate, unsigned send_rate) {
    return (congestion){
        .rate = most_rate, .most_rate = most_rate, .send_rate = send_rate, .least_trip = INFINITY};
}

void congestion_guess_trip(congestion *congestion, double seconds) {
    congestion->least_trip = fmin(congestion->least_trip, seconds);
}

// The state that was sent `back` states ago, from 1; or NULL.
static const sent_state *sent_before(const congestion *congestion, uint64_t back) {
    return back <= congestion->sent_count && back <= CONGESTION_HISTORY
               ? &congestion->sent[(congestion->sent_count - back) % CONGESTION_HISTORY]
               : NULL;
}

uint64_t congestion_sent_tick(const congestion *congestion) {
    const sent_state *last = sent_before(congestion, 1);
    return last ? last->tick : 0;
}

bool congestion_may_send(congestion *congestion, uint64_t first_tick, double now) {
    if (congestion->phase == CONGESTION_PROBING && now < congestion->phase_time)
        return false;
    double trip = congestion->last.bytes ? fmin(congestion->least_trip, LONGEST_TRIP) : 0;
    uint64_t most = (uint64_t)ceil(fmax(0.5, trip + ANSWER_SECONDS) * congestion->send_rate);
    const sent_state *due =
        sent_before(congestion, most < CONGESTION_HISTORY ? most : CONGESTION_HISTORY);
    bool behind = congestion->acknowledges && due && due->tick > congestion->acknowledged &&
                  due->tick >= first_tick;
    congestion->paused |= behind;
    return !behind;
}

bool congestion_is_blind(const congestion *congestion) {
    const sent_state *last = sent_before(congestion, 1);
    return congestion->acknowledges && !congestion->link_known && last &&
           (double)last->bytes > congestion->most_rate * BLIND_SECONDS;
}

void congestion_sent(congestion *congestion, uint64_t tick, size_t bytes, bool awaited,
                     double now) {
    const sent_state *last = sent_before(congestion, 1);
    sent_state added = {tick, (last ? last->bytes : 0) + bytes, now};
    congestion->sent[congestion->sent_count++ % CONGESTION_HISTORY] = added;
    congestion->awaited = awaited ? tick : congestion->awaited;
}

static void set_rate(congestion *congestion, double rate) {
    congestion->rate = fmin(fmax(rate, LEAST_RATE), congestion->most_rate);
}

static void enter(congestion *congestion, congestion_phase phase, double time) {
    congestion->phase = phase;
    congestion->phase_time = time;
    congestion->draining = (ack_sample){0};
    congestion->paused = false;
}

static bool is_long(const congestion *congestion, double trip) {
    return trip - congestion->least_trip >
           QUEUE_TOLERANCE + 1.0 / congestion->send_rate + 2 * congestion->jitter;
}

// The link has been busy since `queued`. What is still on its way, beyond a round trip's worth, is
// the queue as it is now, of which the sample's own round trip is older news.
static void follow_link(congestion *congestion, ack_sample ack) {
    double link =
        (double)(ack.bytes - congestion->queued.bytes) / (ack.time - congestion->queued.time);
    double queue =
        (double)(sent_before(congestion, 1)->bytes - ack.bytes) / link - congestion->least_trip;
    congestion->link_rate = link;
    double share = fmax(LEAST_DRAINING, fmin(1 - queue / DRAIN_SECONDS, MOST_DRAINING));
    set_rate(congestion, fmin(link * share, congestion->rate_before));
}

static void start_draining(congestion *congestion, ack_sample ack) {
    enter(congestion, CONGESTION_DRAINING, ack.time);
    follow_link(congestion, ack);
}

static void start_rising(congestion *congestion, double rate, double now) {
    enter(congestion, CONGESTION_RISING, now);
    congestion->queued = (ack_sample){0};
    congestion->was_level = false;
    set_rate(congestion, rate);
}

// The way has become longer, or others fill its buffers. Sending less would not help.
static void accept_trip(congestion *congestion, ack_sample ack) {
    congestion->least_trip = ack.trip;
    start_rising(congestion, congestion->rate_before, ack.time);
}

// Slowly while near the rate that the link last had, and then ever faster, since it must have
// changed. On a long link, more slowly, since too much is noticed later.
static void rise(congestion *congestion, ack_sample ack) {
    double stretch = 1 + 2 * congestion->least_trip;
    double age = (ack.time - congestion->phase_time) / stretch;
    double step = fmin(ack.time - congestion->last.time, STANDING_SECONDS) / stretch;
    set_rate(congestion, congestion->rate * (1 + step * fmin(0.08 + 0.15 * age * age, 2)));
}

static void while_rising(congestion *congestion, ack_sample ack, bool queued) {
    if (!queued) {
        // After a stall the round trip falls by seconds, which is no jitter.
        double fall = fmin(fmax(congestion->last.trip - ack.trip, 0), GROWING_SECONDS);
        congestion->jitter += (fall - congestion->jitter) / 16;
        congestion->queued = (ack_sample){0};
        rise(congestion, ack);
    } else if (!congestion->queued.bytes) {
        congestion->queued = ack;
    } else if (ack.time - congestion->queued.time >=
               (ack.trip > congestion->queued.trip + TRIP_CHANGE ? GROWING_SECONDS
                                                                 : STANDING_SECONDS)) {
        congestion->rate_before = congestion->rate;
        start_draining(congestion, ack);
    }
}

// States that were sent at the lower rate are arriving, and are late too.
static void judge_draining(congestion *congestion, ack_sample ack) {
    ack_sample before = congestion->draining;
    if (before.bytes && ack.time - before.time < STANDING_SECONDS)
        return;
    congestion->draining = ack;
    if (!before.bytes || ack.trip < before.trip - TRIP_CHANGE)
        return;
    // The link may have become slower still, or be just as fast as the lower rate.
    bool grows = ack.trip > before.trip + 2 * TRIP_CHANGE;
    congestion->was_level = !grows && !congestion->was_level;
    if (grows || (congestion->was_level && !congestion->paused)) {
        congestion->queued = before;
        start_draining(congestion, ack);
    } else if (congestion->paused) { // That keeps a queue level too.
        enter(congestion, CONGESTION_PROBING, ack.time + fmin(ack.trip, LONGEST_TRIP));
    } else {
        accept_trip(congestion, ack);
    }
}

static void while_draining(congestion *congestion, ack_sample ack, bool queued) {
    congestion->last_queue_at = queued ? ack.time : congestion->last_queue_at;
    if (queued && ack.time - ack.trip < congestion->phase_time)
        follow_link(congestion, ack);
    else if (queued)
        judge_draining(congestion, ack);
    else if (ack.time - congestion->last_queue_at >= EMPTY_SECONDS)
        start_rising(congestion, fmin(congestion->link_rate * RESTART, congestion->rate_before),
                     ack.time);
}

static void while_probing(congestion *congestion, ack_sample ack) {
    if (ack.time - ack.trip < congestion->phase_time)
        return;
    if (is_long(congestion, ack.trip))
        accept_trip(congestion, ack);
    else
        start_rising(congestion, congestion->rate, ack.time);
}

void congestion_acknowledge(congestion *congestion, uint64_t tick, double now) {
    congestion->acknowledges = true;
    if (tick <= congestion->acknowledged)
        return;
    const sent_state *state;
    uint64_t back = 1;
    while ((state = sent_before(congestion, back)) && state->tick > tick)
        back++;
    if (!state || state->tick <= congestion->acknowledged)
        return;
    congestion->acknowledged = state->tick;
    ack_sample ack = {now, now - state->time, state->bytes};
    // A least round trip that still falls has never been without a queue.
    if (ack.trip < congestion->least_trip - TRIP_CHANGE / 2)
        congestion->last_queue_at = now;
    congestion->least_trip = fmin(congestion->least_trip, ack.trip);
    // If the client has all but caught up, only its answer was late, or the server in reading it.
    bool queued = is_long(congestion, ack.trip) && state->tick < congestion->awaited && back > 2;
    if (congestion->phase == CONGESTION_RISING)
        while_rising(congestion, ack, queued);
    else if (congestion->phase == CONGESTION_DRAINING)
        while_draining(congestion, ack, queued);
    else
        while_probing(congestion, ack);
    congestion->link_known |= !queued || congestion->phase != CONGESTION_RISING;
    congestion->last = ack;
}
