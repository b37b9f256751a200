// The solver's workings around the user, for a debug view: the grid, the upright boxes, BUMP and
// the links of the hands.
#pragma once

#include "clients/solver/predictor.h"

// One MessagePack map in world space. The cells and boxes are those within `range` of the body.
void debug_view_write(byte_buffer *out, const predictor *predictor, float range);
