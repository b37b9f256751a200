// Vectors, rotations and poses: metres and radians, right-handed, +Y up, -Z forward.
//
// Everything here is built from + - * / and sqrt, which IEEE 754 rounds the same way everywhere, so
// a step gives the same bits on every target.
#pragma once

#include <stdbool.h>

#define VEC_PI 3.14159265358979323846F

// The WebAssembly module is a download first. There, a header's function that would add more than a
// call to each of its callers is kept once, and no loop is unrolled. Neither changes a result.
#if defined(__wasm__) && defined(__OPTIMIZE_SIZE__)
#define INLINE_IF_NATIVE __attribute__((weak, noinline))
#define UNROLL_IF_NATIVE(count)
#else
#define INLINE_IF_NATIVE static inline
#define UNROLL_IF_NATIVE(count) VEC_PRAGMA(GCC unroll count)
#define VEC_PRAGMA(words) _Pragma(#words)
#endif

// The same for a long function of one file, even in the kernel, which is built for speed.
#ifdef __wasm__
#define FORCED_INLINE_IF_NATIVE static __attribute__((noinline, unused))
#else
#define FORCED_INLINE_IF_NATIVE static inline __attribute__((always_inline))
#endif

// WebAssembly passes a structure by copying it to the stack, which was a third of the module. So
// there these are SIMD values. They give the same results, but a component has no address, and a
// vec3 has a fourth lane that means nothing. What both targets lay out alike has PADDED_VEC3
// fields.
#ifdef __wasm_simd128__
#if __clang_major__ < 19
#error "WebAssembly needs Clang 19 or later. Clang 14 moves some SIMD loads past stores."
#endif
#define VEC_IS_SIMD 1
typedef float vec3 __attribute__((ext_vector_type(3), aligned(4)));
typedef float quat __attribute__((ext_vector_type(4), aligned(4)));
#define PADDED_VEC3(name) vec3 name
#else
#define VEC_IS_SIMD 0
typedef struct {
    float x, y, z;
} vec3;

typedef struct {
    float x, y, z, w;
} quat;

#define PADDED_VEC3(name)                                                                          \
    vec3 name;                                                                                     \
    float name##_padding
#endif

typedef struct {
    vec3 position;
    quat rotation;
} pose;

#define QUAT_IDENTITY ((quat){0, 0, 0, 1})
#define POSE_IDENTITY ((pose){{0, 0, 0}, {0, 0, 0, 1}})

static inline float min_f(float a, float b) {
    return a < b ? a : b;
}

static inline float max_f(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp_f(float value, float low, float high) {
    return min_f(max_f(value, low), high);
}

// One step of a low-pass filter with this time constant.
static inline float ease_f(float value, float toward, float seconds, float dt) {
    return value + (toward - value) * (dt / (dt + seconds));
}

static inline float abs_f(float value) {
    return __builtin_fabsf(value);
}

static inline float sqrt_f(float value) {
    return __builtin_sqrtf(value);
}

// For qsort: floats, rising.
static inline int compare_f(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

#if VEC_IS_SIMD
static inline vec3 vec_add(vec3 a, vec3 b) {
    return a + b;
}

static inline vec3 vec_sub(vec3 a, vec3 b) {
    return a - b;
}

static inline vec3 vec_scale(vec3 a, float factor) {
    return a * factor;
}
#else
static inline vec3 vec_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec_scale(vec3 a, float factor) {
    return (vec3){a.x * factor, a.y * factor, a.z * factor};
}
#endif

// a + b * factor
INLINE_IF_NATIVE vec3 vec_mad(vec3 a, vec3 b, float factor) {
    return vec_add(a, vec_scale(b, factor));
}

INLINE_IF_NATIVE vec3 vec_lerp(vec3 a, vec3 b, float t) {
    return vec_mad(a, vec_sub(b, a), t);
}

INLINE_IF_NATIVE vec3 vec_min(vec3 a, vec3 b) {
    return (vec3){min_f(a.x, b.x), min_f(a.y, b.y), min_f(a.z, b.z)};
}

INLINE_IF_NATIVE vec3 vec_max(vec3 a, vec3 b) {
    return (vec3){max_f(a.x, b.x), max_f(a.y, b.y), max_f(a.z, b.z)};
}

INLINE_IF_NATIVE vec3 vec_level(vec3 a) {
    return (vec3){a.x, 0, a.z};
}

INLINE_IF_NATIVE vec3 vec_raise(vec3 a, float height) {
    return (vec3){a.x, a.y + height, a.z};
}

INLINE_IF_NATIVE float vec_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE_IF_NATIVE vec3 vec_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE_IF_NATIVE float vec_length2(vec3 a) {
    return vec_dot(a, a);
}

INLINE_IF_NATIVE float vec_length(vec3 a) {
    return sqrt_f(vec_dot(a, a));
}

INLINE_IF_NATIVE float vec_distance(vec3 a, vec3 b) {
    return vec_length(vec_sub(a, b));
}

INLINE_IF_NATIVE float vec_level_distance(vec3 a, vec3 b) {
    return vec_length(vec_level(vec_sub(a, b)));
}

INLINE_IF_NATIVE bool vec_equal(vec3 a, vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// The direction of `a`, or `fallback` when it is too short to have one.
INLINE_IF_NATIVE vec3 vec_unit(vec3 a, vec3 fallback) {
    float length = vec_length(a);
    return length > 1e-12F ? vec_scale(a, 1 / length) : fallback;
}

// `a`, shortened to `most` if it is longer.
INLINE_IF_NATIVE vec3 vec_limit(vec3 a, float most) {
    float length = vec_length(a);
    return length > most ? vec_scale(a, most / length) : a;
}

// The rotation `b`, then `a`.
INLINE_IF_NATIVE quat quat_mul(quat a, quat b) {
    return (quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                  a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                  a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

INLINE_IF_NATIVE quat quat_inverse(quat q) {
    return (quat){-q.x, -q.y, -q.z, q.w};
}

INLINE_IF_NATIVE vec3 quat_rotate(quat q, vec3 v) {
    vec3 axis = {q.x, q.y, q.z};
    vec3 twice = vec_scale(vec_cross(axis, v), 2);
    return vec_add(vec_mad(v, twice, q.w), vec_cross(axis, twice));
}

INLINE_IF_NATIVE bool pose_equal(pose a, pose b) {
    return vec_equal(a.position, b.position) && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

static inline pose pose_shifted(pose at, vec3 shift) {
    return (pose){vec_add(at.position, shift), at.rotation};
}

INLINE_IF_NATIVE vec3 pose_apply(pose frame, vec3 local) {
    return vec_add(frame.position, quat_rotate(frame.rotation, local));
}

INLINE_IF_NATIVE vec3 pose_unapply(pose frame, vec3 point) {
    return quat_rotate(quat_inverse(frame.rotation), vec_sub(point, frame.position));
}

// `local`, given in `frame`, as seen from outside it.
INLINE_IF_NATIVE pose pose_compose(pose frame, pose local) {
    return (pose){pose_apply(frame, local.position), quat_mul(frame.rotation, local.rotation)};
}

// `outer` as seen from `frame`; undoes pose_compose.
INLINE_IF_NATIVE pose pose_relative(pose frame, pose outer) {
    return (pose){pose_unapply(frame, outer.position),
                  quat_mul(quat_inverse(frame.rotation), outer.rotation)};
}

// Twice the sine of half the angle between two rotations: the angle, as seen on a chord.
INLINE_IF_NATIVE float turn_between(quat from, quat to) {
    quat turn = quat_mul(to, quat_inverse(from));
    return 2 * vec_length((vec3){turn.x, turn.y, turn.z});
}

// As atan2(y, x), to within a millionth of a radian; 0 when both are.
float angle_of(float y, float x);

// `q` at unit length; the identity if it has none.
INLINE_IF_NATIVE quat quat_unit(quat q) {
    float length = sqrt_f(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (!(length > 1e-12F && length < 1e18F))
        return QUAT_IDENTITY;
    return (quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

// Turns by `angle` about the unit vector `axis`, counter-clockwise seen from its tip.
quat quat_about(vec3 axis, float angle);

// The shortest rotation that takes one unit vector to another.
quat quat_between(vec3 from, vec3 to);

// The rotation that takes the coordinate axes to these orthonormal ones.
quat quat_from_axes(vec3 x, vec3 y, vec3 z);

// Part of the way from `a` to `b`, by the shorter arc.
quat quat_blend(quat a, quat b, float t);

// The same for poses, with one point of their frame going straight.
pose pose_blend(pose from, pose to, vec3 point, float t);

// The turn about the vertical, which stays well defined when a head looks straight up or down.
float quat_heading(quat turn);
