// An avatar in low detail: head, feet and wrists, to within 7 mm. It needs no baseline, so it can
// be sent as seldom as need be.
#pragma once

#include "collision/view.h"
#include "proto/packed/bits.h"

void avatar_low_write(const avatar_view *view, byte_buffer *out);

// Fills in all but the joints. No hand is touching.
void avatar_low_read(avatar_view *view, bit_reader *from);
