// Congestion control for one connection's states: how many bytes a second its link takes.
//
// It times each state from its snapshot to the client's acknowledgement, so it sees a queue
// wherever that is: in the kernel, in a proxy, or in the client. While the round trip stays near
// its least, the rate rises. Once it stays well above, states arrive as fast as the link can carry
// them, which gives the link's rate; less than that is then sent until the queue has drained.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CONGESTION_HISTORY = 128 }; // States. No more than these are ever unacknowledged.

typedef struct {
    uint64_t tick;
    uint64_t bytes; // Of all states up to this one.
    double time;
} sent_state;

// What one acknowledgement showed.
typedef struct {
    double time, trip;
    uint64_t bytes;
} ack_sample;

typedef enum {
    CONGESTION_RISING,
    CONGESTION_DRAINING,
    CONGESTION_PROBING, // Nothing is sent until the link is empty, to time one state alone.
} congestion_phase;

typedef struct {
    double rate; // Bytes a second. 0 is no limit.
    double most_rate;
    unsigned send_rate;

    sent_state sent[CONGESTION_HISTORY]; // A ring.
    uint64_t sent_count;
    uint64_t awaited;      // The newest tick that the client is to acknowledge...
    uint64_t acknowledged; // ...and that it has.
    bool acknowledges;
    bool link_known; // It has been seen with no queue, or its rate has been measured.

    ack_sample last;
    double least_trip;
    double jitter; // By how much a round trip is usually shorter than the one before.

    congestion_phase phase;
    double phase_time; // When it began; for probing, when states go on.
    ack_sample queued; // The first of those that have all shown a queue. Zero if the last did not.
    ack_sample draining; // The latest to be compared with, of states sent since the rate fell.
    double link_rate, rate_before;
    double last_queue_at;
    bool paused;    // Since the rate fell.
    bool was_level; // The round trip, though the rate had fallen once already.
} congestion;

// With a `most_rate` of 0 it never lowers the rate, and only pauses.
congestion congestion_start(double most_rate, unsigned send_rate);

// A round trip from before the first state, which may come to a link that is still busy.
void congestion_guess_trip(congestion *congestion, double seconds);

// False while half a second of states is unacknowledged, or more on a long way. States
// from before `first_tick` need no acknowledgement, nor do any until the client has given one.
bool congestion_may_send(congestion *congestion, uint64_t first_tick, double now);

// Whether much is on its way to a client that acknowledges, and nothing is known of its link yet.
bool congestion_is_blind(const congestion *congestion);

// `awaited` is whether the client is expected to acknowledge this very state.
void congestion_sent(congestion *congestion, uint64_t tick, size_t bytes, bool awaited, double now);

// The client has all states up to this tick.
void congestion_acknowledge(congestion *congestion, uint64_t tick, double now);

// The tick of the last state sent, or 0.
uint64_t congestion_sent_tick(const congestion *congestion);
