// An avatar in full detail, delta-coded from one send to the next.
//
// Encoder and decoder keep the same baseline of whole numbers, and each delta is coded against it,
// so errors never add up. A keyframe is the whole baseline, for a receiver that has none.
#pragma once

#include "collision/view.h"
#include "proto/packed/bits.h"

// Every joint is decoded within this of where it was. With the rounding of an input, that is 3 mm.
#define AVATAR_DELTA_JOINT_ERROR 0.0027F

enum { AVATAR_DELTA_MOST_BYTES = 1024 }; // Of a delta or a keyframe.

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

// All zero before the first delta.
typedef struct {
    delta_track position, rotation; // Of the head.
    delta_track feet;               // Their height, and on the level their offset from the head.
    delta_hand hands[HAND_SIDES];
} delta_baseline;

// Moves the baseline on to `view`, and appends that delta.
void avatar_delta_advance(delta_baseline *baseline, const avatar_view *view, byte_buffer *out);
void avatar_delta_write_keyframe(const delta_baseline *baseline, byte_buffer *out);

// After a fault in `from`, the baseline holds nonsense that is safe to show.
void avatar_delta_read(delta_baseline *baseline, bit_reader *from);
void avatar_delta_read_keyframe(delta_baseline *baseline, bit_reader *from);

void avatar_delta_show(const delta_baseline *baseline, avatar_view *view);
