// Version 1 of meshopt's vertex codec, as KHR_meshopt_compression specifies it. The meshoptimizer
// of Debian 12 reads only version 0.
#pragma once

#include <stdbool.h>

#include "base/byte_span.h"

enum { VERTEX_CODEC_1 = 0xA1 }; // The first byte of such a stream.

// Writes `count` elements of `stride` bytes, which is a multiple of 4 from 4 to 256. Returns false
// if the stream is damaged.
bool vertex_codec_decode(byte_span packed, size_t count, size_t stride, unsigned char *result);
