// A room's end of a tape. It gathers messages into blocks, and says when a state or a new chunk is
// due, so that the file keeps to its share of bytes. It knows nothing of what the messages say.
#pragma once

#include "server/recording/recording_handle.h"

enum { REEL_MOST_RATE = 20 }; // States a second.

// Set the first three and zero the rest. Times are the room's.
typedef struct {
    tape *tape;
    double began, now;

    block_draft pending;
    uint32_t latest;  // Milliseconds: the time of the last message...
    bool after_state; // ...and whether that was one.
    double earned;    // Bytes that the file may have.
    double progress;  // Toward the next state, which is due at 1.

    uint32_t chunk_start;
    size_t chunk_bytes, opening_bytes;
} reel;

// Moves on to `now`, with so many users who have a body. Returns whether a state is due.
bool reel_advance(reel *film, double now, size_t bodies, unsigned tick_rate);

// Call before each state. It may post a block. If it returns true, a chunk is to start.
bool reel_turn(reel *film);

void reel_add_opening(reel *film, const byte_buffer *opening);
void reel_add_state(reel *film, const byte_buffer *state);
void reel_add_event(reel *film, double now, const byte_buffer *event);

// Posts what is left and the end, and releases the tape.
void reel_finish(reel *film, tape_verdict why);
