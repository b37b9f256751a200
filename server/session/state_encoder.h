// One connection as a receiver of states: it cuts each out of a snapshot, within the connection's
// share of bytes.
#pragma once

#include "server/session/interest.h"

// Set the first two and zero the rest.
typedef struct {
    codec codec;
    double most_rate; // Bytes of states, in a second. 0 is no limit, and everyone in full.

    uint64_t tick, number;       // Of the last snapshot that it was sent; 0 before the first.
    uint64_t first_tick;         // That snapshot's.
    double link_rate;            // What the link takes of that.
    bool sparing;                // States are to be as thin as they get.
    double credit;               // Seconds of the link.
    double offered_at, interval; // Of snapshots, whether they were sent or not.
    interest interest;
} state_encoder;

// Whether the connection has bytes for a state. One that has overspent, as on its first state or
// when many objects move, skips some. Call it with each snapshot.
bool state_encoder_can_afford(state_encoder *encoder, const snapshot *snapshot, double link_rate);

// Appends the state for one receiver. The snapshot has the objects that changed since
// `encoder->tick`.
void state_encoder_write(state_encoder *encoder, snapshot *snapshot, size_t receiver,
                         byte_buffer *out);
