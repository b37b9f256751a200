// What waits to be written to one client: every message that must arrive, and the newest state.
//
// It frames them itself, because libwebsockets takes one write each time a socket is writable, and
// this way that one write carries everything. That goes for the close frame too: on libuv, Debian's
// build of the library drops the socket without sending its own.
#pragma once

#include "proto/ws_frame.h"
#include "server/room/mail.h"
#include "server/runtime/limits.h"
#include "server/runtime/metrics.h"
#include "server/session/congestion.h"
#include "server/session/state_encoder.h"

typedef struct {
    byte_buffer frames;
    byte_buffer shared_messages; // Shared payloads, each with its place among the frames.
    size_t shared_bytes;
    state_mail state; // Its snapshot is NULL when no state waits.
    size_t state_at;  // Its place among the frames, so that events and states stay in order.

    state_encoder encoder;
    congestion congestion;
    bool sends_acks; // A client that does not is pinged behind its states, and its pongs serve.
    double next_ping;
    size_t patient_bytes; // So much of `frames` can wait for the next state.
    bool untaken;         // Frames waited when the last state came, and none has been taken since.
} outbox;

// `byte_rate` is the most that states may take in a second. 0 is no limit.
outbox outbox_start(codec codec, double byte_rate, unsigned send_rate);
void outbox_free(outbox *outbox);

// Queues a frame, whatever the size of the queue. Nothing may follow WS_CLOSE.
void outbox_add(outbox *outbox, ws_opcode opcode, const void *bytes, size_t size);
void outbox_add_shared(outbox *outbox, shared_message *shared); // Takes over the reference.

// Takes over the reference, in place of any state that still waits. The state is dropped if too
// many are unacknowledged, or if the client has had its share of bytes. What is dropped is counted
// in `counters`.
void outbox_set_state(outbox *outbox, state_mail state, counters *counters);
void outbox_drop_state(outbox *outbox);

void outbox_acknowledge(outbox *outbox, uint64_t tick, double now);

// A ping carries the tick of the last state, so that its pong acknowledges that.
void outbox_ping(outbox *outbox);
void outbox_note_pong(outbox *outbox, const void *bytes, size_t size, double now);

// The bytes that wait, apart from the state's.
static inline size_t outbox_size(const outbox *outbox) {
    return outbox->frames.size + outbox->shared_bytes;
}

static inline bool outbox_empty(const outbox *outbox) {
    return outbox->frames.size == 0 && !outbox->state.snapshot;
}

// Whether it has anything that is worth a write of its own.
static inline bool outbox_is_due(const outbox *outbox) {
    return outbox->frames.size > outbox->patient_bytes || outbox->state.snapshot;
}

// Moves what waits to the end of `out`, as whole WebSocket frames: all of it, unless there are so
// many bytes of shared messages that some are left for the next call. Returns the offset in `out`
// where the frames start, which may be a few bytes past its old end.
size_t outbox_take(outbox *outbox, byte_buffer *out);
