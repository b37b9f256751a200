#include "server/recording/block_builder.h"

#include <math.h>

#include "server/runtime/limits.h"

// What a file leaves unspent is kept, for when many objects move at once. States thin out between
// these seconds of debt, down to the least rate.
#define EASY_DEBT 2.0
#define WORST_DEBT 5.0
#define LEAST_RATE 2.0

enum { BLOCK_MILLISECONDS = 1000, BLOCK_BYTES = 1 << 20 };

// A chunk grows to so many times the cost of its start. That bounds the share of the file that
// goes to starts, and what a seek has to decode.
enum { CHUNK_GROWTH = 12, CHUNK_MILLISECONDS = 2000 };

// An opening is mostly keys and paths, and takes about this much less once it is compressed.
enum { OPENING_SHRINKAGE = 8 };

static double rate_of_states(const block_builder *builder, double share) {
    double spent = (double)(builder->handle->cost + block_size(&builder->pending));
    double debt = (spent - builder->earned) / share;
    double ease = fmax(0, fmin(1, (WORST_DEBT - debt) / (WORST_DEBT - EASY_DEBT)));
    return LEAST_RATE + ease * (BLOCK_BUILDER_MOST_RATE - LEAST_RATE);
}

bool block_builder_advance(block_builder *builder, double now, size_t bodies, unsigned tick_rate) {
    double elapsed = fmax(0, now - builder->now);
    double share = LIMIT_RECORDING_RATE * (double)(bodies ? bodies : 1);
    builder->now += elapsed;
    builder->earned += elapsed * share;
    double rate = rate_of_states(builder, share);
    builder->progress += elapsed * rate;
    if (builder->progress < 1 - 0.5 * rate / tick_rate)
        return false;
    builder->progress = builder->progress < 2 ? builder->progress - 1 : 0;
    return true;
}

// Events and states are stored apart, and only their times can put them back in order.
static uint32_t stamp(const block_builder *builder, double now, bool is_event) {
    uint32_t earliest = builder->latest + (is_event && builder->after_state);
    return (uint32_t)fmin(fmax(round((now - builder->began) * 1000), earliest), UINT32_MAX);
}

static void flush(block_builder *builder) {
    if (block_size(&builder->pending))
        file_writer_post(builder->handle, &builder->pending);
}

bool block_builder_turn(block_builder *builder) {
    uint32_t time = stamp(builder, builder->now, false);
    if (!builder->chunk_bytes)
        return true;
    if (time - builder->pending.start < BLOCK_MILLISECONDS)
        return false;
    flush(builder);
    return time - builder->chunk_start >= CHUNK_MILLISECONDS &&
           builder->chunk_bytes >= CHUNK_GROWTH * builder->opening_bytes;
}

static void add(block_builder *builder, block_part part, double now, const byte_buffer *message) {
    builder->latest = stamp(builder, now, part == BLOCK_NOTES);
    builder->after_state = part == BLOCK_BODY;
    builder->chunk_bytes += message->size;
    if (!builder->pending.kind)
        builder->pending.kind = BLOCK_SEQUEL;
    block_add(&builder->pending, part, builder->latest, message);
}

void block_builder_add_opening(block_builder *builder, const byte_buffer *opening) {
    builder->pending.kind = BLOCK_OPENING;
    add(builder, BLOCK_BODY, builder->now, opening);
    builder->chunk_start = builder->latest;
    builder->chunk_bytes = 0;
    builder->opening_bytes = opening->size / OPENING_SHRINKAGE;
}

void block_builder_add_state(block_builder *builder, const byte_buffer *state) {
    builder->opening_bytes += builder->chunk_bytes ? 0 : state->size;
    add(builder, BLOCK_BODY, builder->now, state);
    if (block_size(&builder->pending) >= BLOCK_BYTES)
        flush(builder);
}

void block_builder_add_event(block_builder *builder, double now, const byte_buffer *event) {
    add(builder, BLOCK_NOTES, now, event);
    if (block_size(&builder->pending) >= BLOCK_BYTES)
        flush(builder);
}

void block_builder_finish(block_builder *builder, recording_status why) {
    flush(builder);
    recording_status earlier = builder->handle->status;
    block_content ending =
        block_ending(builder->latest, recording_status_name(earlier ? earlier : why));
    file_writer_post(builder->handle, &ending);
    recording_handle_release(builder->handle);
    *builder = (block_builder){0};
}
