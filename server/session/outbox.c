#include "server/session/outbox.h"

#include <math.h>
#include <string.h>

#include "server/runtime/memory.h"

enum { KEEP_BYTES = 16 << 10 };

#define PING_SECONDS 0.09
enum { LARGE_STATE_BYTES = 1000, LARGE_WELCOME_BYTES = 8000 };

_Static_assert(CONGESTION_HISTORY >= LIMIT_RATE / 2, "half a second of states may be on its way");

// The library copies what a socket does not take, so outbox_take stops after this many bytes of
// shared messages.
enum { TAKE_BYTES = 128 << 10 };

typedef struct {
    size_t at; // In `frames`, just behind its header.
    shared_message *message;
} queued_shared;

// How far outbox_take has come.
typedef struct {
    size_t at, shared_messages;
} take_cursor;

static queued_shared *shared_message_at(const outbox *outbox, size_t index) {
    return (queued_shared *)outbox->shared_messages.bytes + index;
}

static size_t shared_message_count(const outbox *outbox) {
    return outbox->shared_messages.size / sizeof(queued_shared);
}

outbox outbox_start(codec codec, double byte_rate, unsigned send_rate) {
    return (outbox){.encoder = {.codec = codec, .most_rate = byte_rate},
                    .congestion = congestion_start(byte_rate, send_rate)};
}

void outbox_free(outbox *outbox) {
    outbox_drop_state(outbox);
    for (size_t i = 0; i < shared_message_count(outbox); i++)
        shared_message_release(shared_message_at(outbox, i)->message);
    buffer_free(&outbox->shared_messages);
    buffer_free(&outbox->frames);
}

void outbox_add(outbox *outbox, ws_opcode opcode, const void *bytes, size_t size) {
    uint8_t header[WS_MAX_HEADER];
    buffer_append(&outbox->frames, header, ws_write_header(header, opcode, size));
    buffer_append(&outbox->frames, bytes, size);
    memory_require(!outbox->frames.failed);
}

void outbox_add_shared(outbox *outbox, shared_message *shared) {
    bool waits = shared->can_wait && !outbox_is_due(outbox);
    uint8_t header[WS_MAX_HEADER];
    size_t length = ws_write_header(header, WS_BINARY, shared->size);
    memcpy(memory_extend(&outbox->frames, length), header, length);
    queued_shared *queued = memory_extend(&outbox->shared_messages, sizeof *queued);
    *queued = (queued_shared){outbox->frames.size, shared};
    outbox->shared_bytes += shared->size;
    outbox->patient_bytes = waits ? outbox->frames.size : 0;
}

void outbox_drop_state(outbox *outbox) {
    snapshot_release(outbox->state.snapshot);
    outbox->state.snapshot = NULL;
}

static void skip_state(outbox *outbox, skip_reason reason, counters *counters) {
    counters_add(counters, COUNTER_STATES_SKIPPED + reason, 1);
    outbox_drop_state(outbox);
}

void outbox_set_state(outbox *outbox, state_mail state, counters *counters) {
    if (outbox->state.snapshot)
        skip_state(outbox, SKIP_UNREAD, counters);
    bool socket_full = outbox->untaken;
    outbox->untaken = outbox->frames.size > 0;
    outbox->state = state;
    outbox->state_at = outbox->frames.size;
    outbox->patient_bytes = 0;
    outbox->encoder.sparing = congestion_is_blind(&outbox->congestion);
    // Keeping it for when the client catches up would put it after events that are newer.
    if (!state_encoder_can_afford(&outbox->encoder, state.snapshot, outbox->congestion.rate))
        skip_state(outbox, SKIP_RATE, counters);
    else if (!congestion_may_send(&outbox->congestion, state.snapshot->first_tick,
                                  state.snapshot->time))
        skip_state(outbox, socket_full ? SKIP_UNREAD : SKIP_UNACKNOWLEDGED, counters);
}

void outbox_acknowledge(outbox *outbox, uint64_t tick, double now) {
    outbox->sends_acks = true;
    congestion_acknowledge(&outbox->congestion, tick, now);
}

static void write_ping(const outbox *outbox, byte_buffer *out) {
    uint64_t tick = congestion_sent_tick(&outbox->congestion);
    uint8_t header[WS_MAX_HEADER];
    memory_append(out, header, ws_write_header(header, WS_PING, sizeof tick));
    memory_append(out, &tick, sizeof tick);
}

void outbox_ping(outbox *outbox) {
    write_ping(outbox, &outbox->frames);
}

void outbox_note_pong(outbox *outbox, const void *bytes, size_t size, double now) {
    uint64_t tick;
    if (outbox->sends_acks || size != sizeof tick)
        return;
    memcpy(&tick, bytes, sizeof tick);
    congestion_acknowledge(&outbox->congestion, tick, now);
}

// A large welcome or first state takes seconds on a slow link. A ping ahead of them shows at once
// that this client answers, so that states do not pile up behind them.
static void ping_ahead(outbox *outbox, byte_buffer *out) {
    if (outbox->sends_acks || outbox->congestion.sent_count > 0 || outbox->next_ping == 0)
        return;
    const snapshot *first = outbox->state.snapshot;
    if (outbox_size(outbox) >= LARGE_WELCOME_BYTES ||
        (first && first->encodings[outbox->encoder.codec].low_bytes >= LARGE_STATE_BYTES)) {
        outbox->next_ping = 0;
        write_ping(outbox, out);
    }
}

static void note_sent(outbox *outbox, size_t bytes, byte_buffer *out) {
    const snapshot *snapshot = outbox->state.snapshot;
    // Small states fill no link, so most connections are not pinged in their first seconds.
    if (bytes >= LARGE_STATE_BYTES && outbox->congestion.sent_count > 0)
        outbox->next_ping = fmin(outbox->next_ping, snapshot->time + PING_SECONDS);
    bool pings = !outbox->sends_acks && snapshot->time >= outbox->next_ping;
    congestion_sent(&outbox->congestion, snapshot->tick, bytes, outbox->sends_acks || pings,
                    snapshot->time);
    if (pings) {
        outbox->next_ping = snapshot->time + PING_SECONDS;
        write_ping(outbox, out);
    }
}

// Where in `frames` outbox_take is to stop.
static size_t end_of_take(const outbox *outbox) {
    size_t bytes = 0;
    for (size_t i = 0; i < shared_message_count(outbox); i++) {
        bytes += shared_message_at(outbox, i)->message->size;
        if (bytes >= TAKE_BYTES)
            return shared_message_at(outbox, i)->at;
    }
    return outbox->frames.size;
}

static void take_unshared(const outbox *outbox, take_cursor *taken, size_t end, byte_buffer *out) {
    if (end > taken->at)
        buffer_append(out, outbox->frames.bytes + taken->at, end - taken->at);
    taken->at = end;
}

static void take_frames(outbox *outbox, take_cursor *taken, size_t end, byte_buffer *out) {
    while (taken->shared_messages < shared_message_count(outbox) &&
           shared_message_at(outbox, taken->shared_messages)->at <= end) {
        const queued_shared *queued = shared_message_at(outbox, taken->shared_messages++);
        take_unshared(outbox, taken, queued->at, out);
        buffer_append(out, queued->message->bytes, queued->message->size);
        outbox->shared_bytes -= queued->message->size;
        shared_message_release(queued->message);
    }
    take_unshared(outbox, taken, end, out);
}

static void drop_front(byte_buffer *buffer, size_t size) {
    buffer->size -= size;
    if (buffer->size)
        memmove(buffer->bytes, buffer->bytes + size, buffer->size);
    else
        memory_recycle(buffer, KEEP_BYTES);
}

static void forget_taken(outbox *outbox, take_cursor taken) {
    outbox->patient_bytes = 0;
    outbox->untaken = false;
    drop_front(&outbox->frames, taken.at);
    drop_front(&outbox->shared_messages, taken.shared_messages * sizeof(queued_shared));
    for (size_t i = 0; i < shared_message_count(outbox); i++)
        shared_message_at(outbox, i)->at -= taken.at;
    if (outbox->state.snapshot)
        outbox->state_at -= taken.at;
}

// The header's length depends on the state's, so the state is written behind room for the longest
// header, and the little that precedes it moves up. Returns by how much.
static size_t take_state(outbox *outbox, take_cursor *taken, size_t start, byte_buffer *out) {
    take_frames(outbox, taken, outbox->state_at, out);
    size_t preceding = out->size - start;
    memory_extend(out, WS_MAX_HEADER);
    size_t payload = out->size;
    state_encoder_write(&outbox->encoder, outbox->state.snapshot, outbox->state.receiver, out);
    memory_require(!out->failed);

    uint8_t header[WS_MAX_HEADER];
    size_t length = ws_write_header(header, WS_BINARY, out->size - payload);
    size_t gap = WS_MAX_HEADER - length;
    memmove(out->bytes + start + gap, out->bytes + start, preceding);
    memcpy(out->bytes + payload - length, header, length);

    note_sent(outbox, out->size - payload, out);
    outbox_drop_state(outbox);
    return gap;
}

size_t outbox_take(outbox *outbox, byte_buffer *out) {
    size_t start = out->size;
    size_t end = end_of_take(outbox);
    take_cursor taken = {0};
    ping_ahead(outbox, out);
    if (outbox->state.snapshot && outbox->state_at <= end)
        start += take_state(outbox, &taken, start, out);
    take_frames(outbox, &taken, end, out);
    memory_require(!out->failed);
    forget_taken(outbox, taken);
    return start;
}
