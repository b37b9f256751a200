// What waits to be written to one client: every message that must arrive, and the newest state.
//
// It frames them itself, because libwebsockets takes one write each time a socket is writable, and
// this way that one write carries everything. That goes for the close frame too: on libuv, Debian's
// build of the library drops the socket without sending its own. Zero is an empty outbox.
#pragma once

#include "proto/ws_frame.h"
#include "server/room/mail.h"
#include "server/runtime/limits.h"
#include "server/runtime/metrics.h"
#include "server/session/state_encoder.h"

typedef struct {
    byte_buffer frames;
    byte_buffer shared_messages; // Shared payloads, each with its place among the frames.
    size_t shared_bytes;
    state_mail state; // Its snapshot is NULL when no state waits.
    size_t state_at;  // Its place among the frames, so that events and states stay in order.

    state_encoder encoder;
    uint64_t sent[LIMIT_RATE / 2]; // The ticks of the latest states, as a ring.
    uint64_t sent_count;
    bool acknowledges;
    uint64_t acknowledged;
} outbox;

void outbox_free(outbox *outbox);

// Queues a frame, whatever the size of the queue. Nothing may follow WS_CLOSE.
void outbox_add(outbox *outbox, ws_opcode opcode, const void *bytes, size_t size);
void outbox_add_shared(outbox *outbox, shared_message *shared); // Takes over the reference.

// Takes over the reference, in place of any state that still waits. The state is dropped if the
// client acknowledges states and the last half second of them is outstanding, or if it has had its
// share of bytes. What is dropped is counted in `counters`.
void outbox_set_state(outbox *outbox, state_mail state, unsigned send_rate, counters *counters);
void outbox_drop_state(outbox *outbox);

void outbox_acknowledge(outbox *outbox, uint64_t tick);

// The tick of the last state that was taken, or 0.
uint64_t outbox_sent_tick(const outbox *outbox);

// The bytes that wait, apart from the state's.
static inline size_t outbox_size(const outbox *outbox) {
    return outbox->frames.size + outbox->shared_bytes;
}

static inline bool outbox_empty(const outbox *outbox) {
    return outbox->frames.size == 0 && !outbox->state.snapshot;
}

// Moves what waits to the end of `out`, as whole WebSocket frames: all of it, unless there are so
// many bytes of shared messages that some are left for the next call. Returns the offset in `out`
// where the frames start, which may be a few bytes past its old end.
size_t outbox_take(outbox *outbox, byte_buffer *out);
