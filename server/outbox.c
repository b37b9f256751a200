#include "server/outbox.h"

#include <string.h>

#include "server/memory.h"
#include "server/snapshot.h"

// From RFC 6455, section 5.2.
enum { FINAL_BINARY = 0x82, FINAL_CLOSE = 0x88, FINAL_PING = 0x89 };
enum { LENGTH_16 = 126, LENGTH_64 = 127, MAX_HEADER = 10 };

enum { KEEP_BYTES = 16 << 10, RING = LIMIT_RATE / 2 };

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
    buffer_free(&box->frames);
}

void outbox_add(outbox *box, const void *bytes, size_t size) {
    uint8_t header[MAX_HEADER];
    buffer_append(&box->frames, header, frame_header(header, size));
    buffer_append(&box->frames, bytes, size);
    memory_require(!box->frames.failed);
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

void outbox_offer(outbox *box, state_mail state, unsigned send_rate) {
    outbox_drop_state(box);
    box->state = state;
    box->state_at = box->frames.size;
    // Keeping it for when the client catches up would put it after events that are newer.
    if (box->acknowledges && sent_tick(box, (send_rate + 1) / 2) > box->acknowledged)
        outbox_drop_state(box);
}

void outbox_acknowledge(outbox *box, uint64_t tick) {
    box->acknowledges = true;
    if (tick > outbox_sent_tick(box))
        tick = outbox_sent_tick(box);
    if (tick > box->acknowledged)
        box->acknowledged = tick;
}

// The header's length depends on the state's, so the state is written behind room for the longest
// header, and the little that precedes it moves up. Returns by how much.
static size_t take_state(outbox *box, byte_buffer *out) {
    size_t start = out->size;
    buffer_append(out, box->frames.bytes, box->state_at);
    memory_extend(out, MAX_HEADER);
    size_t payload = out->size;
    snapshot_write_state(box->state.snapshot, box->state.seat, outbox_sent_tick(box), out);
    memory_require(!out->failed);

    uint8_t header[MAX_HEADER];
    size_t length = frame_header(header, out->size - payload);
    size_t gap = MAX_HEADER - length;
    memmove(out->bytes + start + gap, out->bytes + start, box->state_at);
    memcpy(out->bytes + payload - length, header, length);

    box->sent[box->sent_count++ % RING] = snapshot_tick(box->state.snapshot);
    outbox_drop_state(box);
    return gap;
}

size_t outbox_take(outbox *box, byte_buffer *out) {
    size_t start = out->size;
    size_t taken = 0;
    if (box->state.snapshot) {
        taken = box->state_at;
        start += take_state(box, out);
    }
    if (box->frames.size > taken)
        buffer_append(out, box->frames.bytes + taken, box->frames.size - taken);
    memory_require(!out->failed);
    memory_recycle(&box->frames, KEEP_BYTES);
    return start;
}
