// The floating-point numbers of packed messages, which are checked as they are read.
#pragma once

#include "proto/fault.h"
#include "proto/packed/bits.h"

typedef struct {
    bit_reader bits;
    plain_fault *fault;
    bool is_input; // Its coordinates have limits, and its rotations are rounded.
} number_reader;

enum { NUMBERS_INPUT_ROTATION_BITS = 16 };

// Notes a fault under `key` unless the number is finite and, in an input, within the limit for the
// world or for tracking space.
void numbers_check(number_reader *from, const char *key, double number, bool in_world);

float numbers_get_float(number_reader *from, const char *key);
vec3 numbers_get_point(number_reader *from, const char *key);
pose numbers_get_pose(number_reader *from, const char *key);
