// Arithmetic on LANES floats at once, through the compiler's vector extensions.
//
// The few builtins here compute exactly what the portable form beside them does.
#pragma once

#include "collision/geometry/mesh_bvh.h"

#ifndef LANES
#define LANES 4
#endif

#define LANE_INLINE static inline __attribute__((always_inline))

typedef float lanes __attribute__((vector_size(4 * LANES)));
typedef float stored_lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t mask __attribute__((vector_size(4 * LANES))); // All ones where true.

typedef struct {
    lanes x, y, z;
} lanes3;

#if LANES == 8
#define X86_BUILTIN(name) __builtin_ia32_##name##256
#elif defined(__SSE2__)
#define X86_BUILTIN(name) __builtin_ia32_##name
#endif

LANE_INLINE lanes splat(float value) {
    return value - (lanes){0}; // Subtracting zero changes nothing, not even the sign of a zero.
}

LANE_INLINE lanes load(const float *values) {
    return *(const stored_lanes *)values;
}

LANE_INLINE void store(float *values, lanes a) {
    *(stored_lanes *)values = a;
}

LANE_INLINE lanes choose(mask when, lanes yes, lanes no) {
#if LANES == 8
    return X86_BUILTIN(blendvps)(no, yes, (lanes)when);
#else
    return (lanes)((when & (mask)yes) | (~when & (mask)no));
#endif
}

LANE_INLINE lanes lanes_abs(lanes a) {
    return (lanes)((mask)a & 0x7fffffff);
}

#ifdef X86_BUILTIN

LANE_INLINE lanes lanes_min(lanes a, lanes b) {
    return X86_BUILTIN(minps)(a, b);
}

LANE_INLINE lanes lanes_max(lanes a, lanes b) {
    return X86_BUILTIN(maxps)(a, b);
}

LANE_INLINE lanes lanes_sqrt(lanes a) {
    return X86_BUILTIN(sqrtps)(a);
}

LANE_INLINE unsigned mask_bits(mask when) {
    return (unsigned)X86_BUILTIN(movmskps)((lanes)when);
}

#elif defined(__wasm_simd128__)

LANE_INLINE lanes lanes_min(lanes a, lanes b) {
    return __builtin_wasm_pmin_f32x4(b, a);
}

LANE_INLINE lanes lanes_max(lanes a, lanes b) {
    return __builtin_wasm_pmax_f32x4(b, a);
}

LANE_INLINE lanes lanes_sqrt(lanes a) {
    return __builtin_wasm_sqrt_f32x4(a);
}

LANE_INLINE unsigned mask_bits(mask when) {
    return (unsigned)__builtin_wasm_bitmask_i32x4(when);
}

#else

LANE_INLINE lanes lanes_min(lanes a, lanes b) {
    return choose(a < b, a, b);
}

LANE_INLINE lanes lanes_max(lanes a, lanes b) {
    return choose(a > b, a, b);
}

LANE_INLINE lanes lanes_sqrt(lanes a) {
    return (lanes){sqrt_f(a[0]), sqrt_f(a[1]), sqrt_f(a[2]), sqrt_f(a[3])};
}

LANE_INLINE unsigned mask_bits(mask when) {
    return (unsigned)((when[0] & 1) | (when[1] & 2) | (when[2] & 4) | (when[3] & 8));
}

#endif

LANE_INLINE float lanes_least(lanes a) {
#if LANES == 8
    a = lanes_min(a, (lanes){a[4], a[5], a[6], a[7], a[0], a[1], a[2], a[3]});
    a = lanes_min(a, (lanes){a[1], a[0], a[3], a[2], a[5], a[4], a[7], a[6]});
#else
    a = lanes_min(a, (lanes){a[1], a[0], a[3], a[2]});
#endif
    return min_f(a[0], a[2]);
}

// Undoes mask_bits.
LANE_INLINE mask mask_of(unsigned bits) {
#if LANES == 8
    const mask each = {1, 2, 4, 8, 16, 32, 64, 128};
#else
    const mask each = {1, 2, 4, 8};
#endif
    return (each & (int32_t)bits) == each;
}

// Keeps a divisor away from zero, too slightly to change any other quotient.
LANE_INLINE lanes nonzero(lanes positive) {
    return lanes_max(positive, splat(1e-24F));
}

LANE_INLINE lanes clamp01(lanes a) {
    return lanes_min(lanes_max(a, splat(0)), splat(1));
}

LANE_INLINE lanes3 splat3(vec3 v) {
    return (lanes3){splat(v.x), splat(v.y), splat(v.z)};
}

LANE_INLINE lanes3 load3(const float rows[3][PACKET_SIZE], unsigned first) {
    return (lanes3){load(rows[0] + first), load(rows[1] + first), load(rows[2] + first)};
}

// For rows of any length.
#define LOAD_ROWS(rows, first)                                                                     \
    ((lanes3){load((rows)[0] + (first)), load((rows)[1] + (first)), load((rows)[2] + (first))})
#define STORE_ROWS(rows, first, v)                                                                 \
    store3((rows)[0] + (first), (rows)[1] + (first), (rows)[2] + (first), v)

LANE_INLINE void store3(float *x, float *y, float *z, lanes3 v) {
    store(x, v.x);
    store(y, v.y);
    store(z, v.z);
}

LANE_INLINE vec3 lane3(lanes3 v, unsigned lane) {
    return (vec3){v.x[lane], v.y[lane], v.z[lane]};
}

LANE_INLINE lanes3 add3(lanes3 a, lanes3 b) {
    return (lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE lanes3 sub3(lanes3 a, lanes3 b) {
    return (lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE lanes3 scale3(lanes3 a, lanes factor) {
    return (lanes3){a.x * factor, a.y * factor, a.z * factor};
}

LANE_INLINE lanes3 mad3(lanes3 a, lanes3 b, lanes factor) {
    return add3(a, scale3(b, factor));
}

LANE_INLINE lanes3 abs3(lanes3 a) {
    return (lanes3){lanes_abs(a.x), lanes_abs(a.y), lanes_abs(a.z)};
}

LANE_INLINE lanes3 min3(lanes3 a, lanes3 b) {
    return (lanes3){lanes_min(a.x, b.x), lanes_min(a.y, b.y), lanes_min(a.z, b.z)};
}

LANE_INLINE lanes3 max3(lanes3 a, lanes3 b) {
    return (lanes3){lanes_max(a.x, b.x), lanes_max(a.y, b.y), lanes_max(a.z, b.z)};
}

// As matrix_apply, to the bit.
LANE_INLINE lanes3 matrix_apply3(const matrix *frame, lanes3 local) {
    lanes3 turned = mad3(mad3(scale3(splat3(frame->x), local.x), splat3(frame->y), local.y),
                         splat3(frame->z), local.z);
    return add3(splat3(frame->origin), turned);
}

LANE_INLINE lanes dot3(lanes3 a, lanes3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_INLINE lanes3 cross3(lanes3 a, lanes3 b) {
    return (lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE lanes3 choose3(mask when, lanes3 yes, lanes3 no) {
    return (lanes3){choose(when, yes.x, no.x), choose(when, yes.y, no.y),
                    choose(when, yes.z, no.z)};
}

// Removes the lowest set bit and returns its index.
LANE_INLINE unsigned take_lane(unsigned *bits) {
    unsigned lane = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}
