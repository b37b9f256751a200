// The kernel on four lanes, which every target has.
#include "collision/geometry/mesh_bvh.h"

#define LANES 4
#include "collision/geometry/simd/line.h"
#include "collision/geometry/simd/narrow.h"
#include "collision/geometry/simd/nearest.h"
#include "collision/geometry/simd/probe.h"
#include "collision/geometry/simd/sweep.h"

#ifdef __wasm__
#define NEAREST_EACH NULL
#else
#include "collision/geometry/simd/nearest_each.h"
#define NEAREST_EACH kernel_nearest_each
#endif

const kernel kernel_baseline = {kernel_sweep,  kernel_nearest, kernel_clearance, kernel_may_enter,
                                kernel_line,   kernel_plumb,   kernel_ground,    kernel_visit,
                                kernel_narrow, "128-bit",      NEAREST_EACH};
