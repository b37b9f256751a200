// Gathers a recording's messages into blocks, on the room's thread, and says when a state or a
// new chunk is due, so that the file keeps to its share of bytes. It knows nothing of what the
// messages say.
#pragma once

#include "server/recording/file_writer.h"

enum { BLOCK_BUILDER_MOST_RATE = 20 }; // States a second.

// Set the first three and zero the rest. Times are the room's.
typedef struct {
    recording_handle *handle;
    double began, now;

    block_content pending;
    uint32_t latest;  // Milliseconds: the time of the last message...
    bool after_state; // ...and whether that was one.
    double earned;    // Bytes that the file may have.
    double progress;  // Toward the next state, which is due at 1.

    uint32_t chunk_start;
    size_t chunk_bytes, opening_bytes;
} block_builder;

// Moves on to `now`, with so many users who have a body. Returns whether a state is due.
bool block_builder_advance(block_builder *builder, double now, size_t bodies, unsigned tick_rate);

// Call before each state. It may post a block. If it returns true, a chunk is to start.
bool block_builder_turn(block_builder *builder);

void block_builder_add_opening(block_builder *builder, const byte_buffer *opening);
void block_builder_add_state(block_builder *builder, const byte_buffer *state);
void block_builder_add_event(block_builder *builder, double now, const byte_buffer *event);

// Posts what is left and the end, and releases the recording handle.
void block_builder_finish(block_builder *builder, recording_status why);
