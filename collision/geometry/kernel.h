// The builds of the SIMD kernel behind surface.h, one for each instruction set.
#pragma once

#include "collision/geometry/mesh_bvh.h"

typedef struct {
    bool (*sweep)(const surface *, const capsule_move *, float, surface_hit *);
    // With no hit to fill in, stops at the first triangle within the radius.
    bool (*nearest)(const surface *, const capsule *, surface_hit *);
    float (*clearance)(const surface *, const capsule *);
    bool (*may_enter)(const surface *, capsule, slab);
    unsigned (*line)(const surface *, vec3, vec3, float, float, surface_hit *);
    unsigned (*plumb)(const surface *, vec3, float, surface_hit *, surface_hit *);
    bool (*ground)(const surface *, footprint, float *);
    bool (*visit)(const surface *, capsule, packet_visitor *, void *);
    uint32_t (*narrow)(const surface *, region, box_node *, uint32_t);
    const char *name;
} kernel;

// Four lanes: SSE2, NEON or WebAssembly SIMD.
extern const kernel kernel_baseline;

#if defined(__x86_64__)
extern const kernel kernel_avx2;
#endif

// The fastest build that this processor runs.
const kernel *kernel_best(void);
