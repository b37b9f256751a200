// Rotations as four whole numbers: a quaternion times a scale.
#pragma once

#include "proto/packed/bits.h"

static inline void packed_quat_round(quat q, float scale, int32_t parts[4]) {
    const float exact[4] = {q.x, q.y, q.z, q.w};
    for (int i = 0; i < 4; i++)
        parts[i] = bits_round(exact[i] * scale, scale);
}

static inline quat packed_quat_of(const int32_t parts[4]) {
    return quat_unit((quat){(float)parts[0], (float)parts[1], (float)parts[2], (float)parts[3]});
}

// Four numbers of `width` bits, at the greatest scale that fits.
static inline void packed_quat_put(bit_writer *to, quat q, unsigned width) {
    int32_t parts[4];
    packed_quat_round(quat_unit(q), (float)((1U << (width - 1)) - 1), parts);
    for (int i = 0; i < 4; i++)
        bits_put_fixed(to, parts[i], width);
}

static inline quat packed_quat_get(bit_reader *from, unsigned width) {
    int32_t parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = bits_get_fixed(from, width);
    return packed_quat_of(parts);
}
