#include "server/session/outbox.h"

#include <string.h>

#include "server/runtime/memory.h"

// From RFC 6455, section 5.2.
enum { FINAL_BINARY = 0x82, FINAL_CLOSE = 0x88, FINAL_PING = 0x89 };
enum { LENGTH_16 = 126, LENGTH_64 = 127, MAX_HEADER = 10 };

enum { KEEP_BYTES = 16 << 10, RING = LIMIT_RATE / 2 };

// The library copies what a socket does not take, so a take ends after this many bytes of parcels.
enum { TAKE_BYTES = 128 << 10 };

typedef struct {
    size_t at; // In `frames`, just behind its header.
    parcel *message;
} placed_parcel;

// How far a take has come.
typedef struct {
    size_t at, parcels;
} progress;

static placed_parcel *parcel_at(const outbox *box, size_t index) {
    return (placed_parcel *)box->parcels.bytes + index;
}

static size_t parcel_count(const outbox *box) {
    return box->parcels.size / sizeof(placed_parcel);
}

static size_t frame_header(uint8_t header[MAX_HEADER], size_t size) {
    size_t extra = size < LENGTH_16 ? 0 : size <= UINT16_MAX ? 2 : 8;
    header[0] = FINAL_BINARY;
    header[1] = extra == 0 ? (uint8_t)size : extra == 2 ? LENGTH_16 : LENGTH_64;
    for (size_t i = 0; i < extra; i++)
        header[2 + i] = (uint8_t)((uint64_t)size >> 8 * (extra - 1 - i));
    return 2 + extra;
}

void outbox_free(outbox *box) {
    outbox_drop_state(box);
    for (size_t i = 0; i < parcel_count(box); i++)
        parcel_release(parcel_at(box, i)->message);
    buffer_free(&box->parcels);
    buffer_free(&box->frames);
}

void outbox_add(outbox *box, const void *bytes, size_t size) {
    uint8_t header[MAX_HEADER];
    buffer_append(&box->frames, header, frame_header(header, size));
    buffer_append(&box->frames, bytes, size);
    memory_require(!box->frames.failed);
}

void outbox_add_parcel(outbox *box, parcel *message) {
    uint8_t header[MAX_HEADER];
    size_t length = frame_header(header, message->size);
    memcpy(memory_extend(&box->frames, length), header, length);
    placed_parcel *placed = memory_extend(&box->parcels, sizeof *placed);
    *placed = (placed_parcel){box->frames.size, message};
    box->parcel_bytes += message->size;
}

void outbox_add_ping(outbox *box) {
    // libwebsockets does not report a pong that has no payload.
    static const uint8_t ping[] = {FINAL_PING, 1, 0};
    memcpy(memory_extend(&box->frames, sizeof ping), ping, sizeof ping);
}

void outbox_add_close(outbox *box, uint16_t status, const char *reason) {
    size_t length = strlen(reason);
    uint8_t start[] = {FINAL_CLOSE, (uint8_t)(sizeof status + length), (uint8_t)(status >> 8),
                       (uint8_t)status};
    buffer_append(&box->frames, start, sizeof start);
    buffer_append(&box->frames, reason, length);
    memory_require(!box->frames.failed);
}

// The tick of the state that was sent `back` states ago, from 1; or 0.
static uint64_t sent_tick(const outbox *box, uint64_t back) {
    return back <= box->sent_count ? box->sent[(box->sent_count - back) % RING] : 0;
}

uint64_t outbox_sent_tick(const outbox *box) {
    return sent_tick(box, 1);
}

void outbox_drop_state(outbox *box) {
    snapshot_release(box->state.snapshot);
    box->state.snapshot = NULL;
}

static void skip_state(outbox *box, skip_reason reason, tallies *own) {
    tallies_add(own, TALLY_STATES_SKIPPED + reason, 1);
    outbox_drop_state(box);
}

void outbox_offer(outbox *box, state_mail state, unsigned send_rate, tallies *own) {
    if (box->state.snapshot)
        skip_state(box, SKIP_UNREAD, own);
    box->state = state;
    box->state_at = box->frames.size;
    // Keeping it for when the client catches up would put it after events that are newer.
    if (!viewer_can_afford(&box->reader, state.snapshot))
        skip_state(box, SKIP_RATE, own);
    else if (box->acknowledges && sent_tick(box, (send_rate + 1) / 2) > box->acknowledged)
        skip_state(box, SKIP_UNACKNOWLEDGED, own);
}

void outbox_acknowledge(outbox *box, uint64_t tick) {
    box->acknowledges = true;
    if (tick > outbox_sent_tick(box))
        tick = outbox_sent_tick(box);
    if (tick > box->acknowledged)
        box->acknowledged = tick;
}

// Where in `frames` this take ends.
static size_t end_of_take(const outbox *box) {
    size_t bytes = 0;
    for (size_t i = 0; i < parcel_count(box); i++) {
        bytes += parcel_at(box, i)->message->size;
        if (bytes >= TAKE_BYTES)
            return parcel_at(box, i)->at;
    }
    return box->frames.size;
}

static void take_plain(const outbox *box, progress *taken, size_t end, byte_buffer *out) {
    if (end > taken->at)
        buffer_append(out, box->frames.bytes + taken->at, end - taken->at);
    taken->at = end;
}

static void take_frames(outbox *box, progress *taken, size_t end, byte_buffer *out) {
    while (taken->parcels < parcel_count(box) && parcel_at(box, taken->parcels)->at <= end) {
        const placed_parcel *placed = parcel_at(box, taken->parcels++);
        take_plain(box, taken, placed->at, out);
        buffer_append(out, placed->message->bytes, placed->message->size);
        box->parcel_bytes -= placed->message->size;
        parcel_release(placed->message);
    }
    take_plain(box, taken, end, out);
}

static void drop_front(byte_buffer *buffer, size_t size) {
    buffer->size -= size;
    if (buffer->size)
        memmove(buffer->bytes, buffer->bytes + size, buffer->size);
    else
        memory_recycle(buffer, KEEP_BYTES);
}

static void forget_taken(outbox *box, progress taken) {
    drop_front(&box->frames, taken.at);
    drop_front(&box->parcels, taken.parcels * sizeof(placed_parcel));
    for (size_t i = 0; i < parcel_count(box); i++)
        parcel_at(box, i)->at -= taken.at;
    if (box->state.snapshot)
        box->state_at -= taken.at;
}

// The header's length depends on the state's, so the state is written behind room for the longest
// header, and the little that precedes it moves up. Returns by how much.
static size_t take_state(outbox *box, progress *taken, byte_buffer *out) {
    size_t start = out->size;
    take_frames(box, taken, box->state_at, out);
    size_t preceding = out->size - start;
    memory_extend(out, MAX_HEADER);
    size_t payload = out->size;
    viewer_write_state(&box->reader, box->state.snapshot, box->state.seat, out);
    memory_require(!out->failed);

    uint8_t header[MAX_HEADER];
    size_t length = frame_header(header, out->size - payload);
    size_t gap = MAX_HEADER - length;
    memmove(out->bytes + start + gap, out->bytes + start, preceding);
    memcpy(out->bytes + payload - length, header, length);

    box->sent[box->sent_count++ % RING] = box->state.snapshot->tick;
    outbox_drop_state(box);
    return gap;
}

size_t outbox_take(outbox *box, byte_buffer *out) {
    size_t start = out->size;
    size_t end = end_of_take(box);
    progress taken = {0};
    if (box->state.snapshot && box->state_at <= end)
        start += take_state(box, &taken, out);
    take_frames(box, &taken, end, out);
    memory_require(!out->failed);
    forget_taken(box, taken);
    return start;
}
