// The builds of the SIMD kernel behind surface.h, one for each instruction set.
#pragma once

#include "collision/geometry/mesh_bvh.h"

typedef struct {
    bool (*sweep)(const mesh_bvh *, const capsule_move *, float, mesh_hit *);
    // With no hit to fill in, stops at the first triangle within the radius.
    bool (*nearest)(const mesh_bvh *, const capsule *, mesh_hit *);
    float (*clearance)(const mesh_bvh *, const capsule *);
    bool (*may_enter)(const mesh_bvh *, capsule, slab);
    unsigned (*line)(const mesh_bvh *, vec3, vec3, float, float, mesh_hit *);
    unsigned (*plumb)(const mesh_bvh *, vec3, float, mesh_hit *, mesh_hit *);
    bool (*ground)(const mesh_bvh *, footprint, float *);
    bool (*visit)(const mesh_bvh *, capsule, packet_visitor *, void *);
    uint32_t (*narrow)(const mesh_bvh *, region, box_node *, uint32_t);
    const char *name;
} kernel;

// Four lanes: SSE2, NEON or WebAssembly SIMD.
extern const kernel kernel_baseline;

#if defined(__x86_64__)
extern const kernel kernel_avx2;
#endif

// The fastest build that this processor runs.
const kernel *kernel_best(void);
