// Walks MessagePack without allocating.
//
// msgpack-c allocates from a claimed count before it sees any element, so five bytes can ask for
// 137 GB. Nothing reaches it until this scan has found every claimed element to be present.
#pragma once

#include "proto/messages.h"

// Measures the value at the start of `bytes`. Returns NULL, or what is wrong with it.
const char *scan_value(const uint8_t *bytes, size_t size, size_t *length);

// The encoded value of entry `index` of a map that has passed scan_value.
proto_value scan_map_value(const uint8_t *bytes, size_t size, size_t index);
