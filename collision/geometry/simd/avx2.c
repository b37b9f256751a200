// The kernel on eight lanes. Only this file may use AVX2, and only kernel_best leads here.
#include "collision/geometry/mesh_bvh.h"

#if defined(__x86_64__)

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define LANES 8
#include "collision/geometry/simd/line.h"
#include "collision/geometry/simd/narrow.h"
#include "collision/geometry/simd/nearest.h"
#include "collision/geometry/simd/nearest_each.h"
#include "collision/geometry/simd/probe.h"
#include "collision/geometry/simd/sweep.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif

const kernel kernel_avx2 = {kernel_sweep,  kernel_nearest, kernel_clearance,   kernel_may_enter,
                            kernel_line,   kernel_plumb,   kernel_ground,      kernel_visit,
                            kernel_narrow, "AVX2",         kernel_nearest_each};

#endif
