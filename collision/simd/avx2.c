// The kernel on eight lanes. Only this file may use AVX2, and only kernel_best leads here.
#include "collision/kernel.h"

#if defined(__x86_64__)

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define LANES 8
#include "collision/simd/line.h"
#include "collision/simd/narrow.h"
#include "collision/simd/nearest.h"
#include "collision/simd/probe.h"
#include "collision/simd/sweep.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif

const kernel kernel_avx2 = {kernel_sweep,  kernel_nearest, kernel_clearance, kernel_may_enter,
                            kernel_line,   kernel_plumb,   kernel_ground,    kernel_visit,
                            kernel_narrow, "AVX2"};

#endif
