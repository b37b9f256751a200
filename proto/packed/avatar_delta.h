// An avatar in full detail, as a chain of changes from one send to the next.
//
// Encoder and decoder keep the same whole numbers, and each link of the chain is coded against
// them, so errors never add up. A keyframe is all of those numbers, for a receiver that joins the
// chain.
#pragma once

#include "collision/view.h"
#include "proto/packed/bits.h"

// Every joint is decoded within this of where it was. With the rounding of an input, that is 3 mm.
#define CHAIN_JOINT_ERROR 0.0027F

enum { CHAIN_MOST_BYTES = 1024 }; // Of a link or a keyframe.

// Three or four numbers that move together, and by how much they last did.
typedef struct {
    int32_t value[4], change[4];
} chain_track;

typedef struct {
    bool tracked;
    uint32_t touching, holding;
    chain_track position, rotation; // Of the wrist.
    int16_t shape[HAND_JOINTS][3];  // In the wrist's frame.
} chain_hand;

// All zero starts a chain.
typedef struct {
    chain_track position, rotation; // Of the head.
    chain_track feet;               // Their height, and on the level their offset from the head.
    chain_hand hands[HAND_SIDES];
} avatar_chain;

// Moves the chain on to `view`, and appends that link.
void chain_advance(avatar_chain *chain, const avatar_view *view, byte_buffer *out);
void chain_write_keyframe(const avatar_chain *chain, byte_buffer *out);

// After a fault in `from`, the chain holds nonsense that is safe to show.
void chain_read_link(avatar_chain *chain, bit_reader *from);
void chain_read_keyframe(avatar_chain *chain, bit_reader *from);

void chain_show(const avatar_chain *chain, avatar_view *view);
