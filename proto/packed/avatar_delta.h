// An avatar in full detail, as a chain of changes from one send to the next.
//
// Encoder and decoder keep the same whole numbers, and each link of the chain is coded against
// them, so errors never add up. A keyframe is all of those numbers, for a receiver that joins the
// chain.
#pragma once

#include "collision/view.h"
#include "proto/packed/bits.h"

// Every joint is decoded within this of where it was. With the rounding of an input, that is 3 mm.
#define AVATAR_DELTA_JOINT_ERROR 0.0027F

enum { AVATAR_DELTA_MOST_BYTES = 1024 }; // Of a link or a keyframe.

// Three or four numbers that move together, and by how much they last did.
typedef struct {
    int32_t value[4], change[4];
} delta_track;

typedef struct {
    bool tracked;
    uint32_t touching;
    object_id holding;
    delta_track position, rotation; // Of the wrist.
    int16_t shape[HAND_JOINTS][3];  // In the wrist's frame.
} delta_hand;

// All zero starts a chain.
typedef struct {
    delta_track position, rotation; // Of the head.
    delta_track feet;               // Their height, and on the level their offset from the head.
    delta_hand hands[HAND_SIDES];
} avatar_delta;

// Moves the chain on to `view`, and appends that link.
void avatar_delta_advance(avatar_delta *chain, const avatar_view *view, byte_buffer *out);
void avatar_delta_write_keyframe(const avatar_delta *chain, byte_buffer *out);

// After a fault in `from`, the chain holds nonsense that is safe to show.
void avatar_delta_read(avatar_delta *chain, bit_reader *from);
void avatar_delta_read_keyframe(avatar_delta *chain, bit_reader *from);

void avatar_delta_show(const avatar_delta *chain, avatar_view *view);
