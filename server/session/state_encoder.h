// One connection as a receiver of states: it cuts each out of a snapshot, within the connection's
// share of bytes.
#pragma once

#include "server/session/interest.h"

// Set the first two and zero the rest.
typedef struct {
    codec codec;
    double byte_rate; // Of states, in a second. 0 is no limit, and everyone in full.

    uint64_t tick, number; // Of the last snapshot that it was sent; 0 before the first.
    uint64_t first_tick;   // That snapshot's.
    double credit, credited_at;
    interest interest;
} state_encoder;

// Whether the connection has bytes for a state. One that has overspent, as on its first state or
// when many objects move, skips some.
bool state_encoder_can_afford(state_encoder *encoder, const snapshot *snapshot);

// Appends the state for one receiver. The snapshot has the objects that changed since
// `encoder->tick`.
void state_encoder_write(state_encoder *encoder, snapshot *snapshot, size_t receiver,
                         byte_buffer *out);
