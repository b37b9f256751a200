// What all the simulated users of a run have counted, and every way in which a run can fail.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ERROR_CAUSES(X)                                                                            \
    X(CAUSE_CONNECT, "connect")                                                                    \
    X(CAUSE_JOIN_TIMEOUT, "join_timeout")                                                          \
    X(CAUSE_STALLED, "stalled")                                                                    \
    X(CAUSE_DISCONNECTED, "disconnected")                                                          \
    X(CAUSE_SERVER_ERROR, "server_error")                                                          \
    X(CAUSE_MALFORMED, "malformed")                                                                \
    X(CAUSE_NOT_FINITE, "not_finite")                                                              \
    X(CAUSE_UNEXPECTED, "unexpected")                                                              \
    X(CAUSE_TICK_ORDER, "tick_order")                                                              \
    X(CAUSE_SEQ_ORDER, "seq_order")                                                                \
    X(CAUSE_OUT_OF_RANGE, "out_of_range")                                                          \
    X(CAUSE_TOO_FAST, "too_fast")                                                                  \
    X(CAUSE_BONE_LENGTH, "bone_length")                                                            \
    X(CAUSE_UNKNOWN_ID, "unknown_id")                                                              \
    X(CAUSE_TWO_HOLDERS, "two_holders")                                                            \
    X(CAUSE_HOLDER_MISMATCH, "holder_mismatch")                                                    \
    X(CAUSE_PAST_STOP, "past_stop")                                                                \
    X(CAUSE_OFF_JOINT, "off_joint")                                                                \
    X(CAUSE_SOCKET_MISMATCH, "socket_mismatch")                                                    \
    X(CAUSE_NO_MEMORY, "no_memory")

#define CAUSE_ENUMERATE(constant, name) constant,
typedef enum { ERROR_CAUSES(CAUSE_ENUMERATE) CAUSE_COUNT } error_cause;

// Whole numbers; those past the last bin count as the largest seen.
enum { HISTOGRAM_BINS = 1 << 17 };
typedef struct {
    uint64_t bins[HISTOGRAM_BINS];
    uint64_t count, max;
} histogram;

#define STATS_ACK_UNIT 1e-4 // Seconds.

// Zero is an empty set of stats. It is too large for a small stack.
typedef struct {
    uint64_t errors;
    uint64_t causes[CAUSE_COUNT];
    char first[CAUSE_COUNT][384]; // The first error of each cause, in printable ASCII.

    uint64_t grabs, releases, refusals, respawns;
    uint64_t drops; // Releases that the user did not intend.
    uint64_t hinge_stops, slider_stops, socketed, unsocketed, throws;
    double metres;

    bool timing;                      // The histograms fill only while this is set.
    uint64_t hands, hands_in_contact; // The users' own, over all of their states.
    histogram ack;                    // From sending an input to the first state that covers it.
    histogram gaps;                   // Ticks from one state to the next.
} load_stats;

extern const char *const stats_cause_names[CAUSE_COUNT];

// Counts an error. The description may hold anything that a server sent.
void stats_fail(load_stats *stats, error_cause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void histogram_add(histogram *histogram, uint64_t value);

// The least value that `share` of the samples do not exceed; 0 when there are none.
uint64_t histogram_quantile(const histogram *histogram, double share);
