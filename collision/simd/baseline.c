// The kernel on four lanes, which every target has.
#include "collision/kernel.h"

#define LANES 4
#include "collision/simd/line.h"
#include "collision/simd/narrow.h"
#include "collision/simd/nearest.h"
#include "collision/simd/probe.h"
#include "collision/simd/sweep.h"

const kernel kernel_baseline = {kernel_sweep,  kernel_nearest, kernel_clearance, kernel_may_enter,
                                kernel_line,   kernel_plumb,   kernel_ground,    kernel_visit,
                                kernel_narrow, "128-bit"};
