// The units that an OBJ states. The format has no statement for them, so exporters use a comment.
#pragma once

#include "base/byte_span.h"

// Metres to one unit, by the first comment before the vertices that names one; otherwise 0.
double units_stated(byte_span text);
