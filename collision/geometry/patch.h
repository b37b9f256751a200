// The few packets of a surface that have a triangle in some region. Most are empty, or nearly.
#pragma once

#include "collision/geometry/mesh_bvh.h"

enum { PATCH_NODES = 6 };

typedef struct {
    region covered;
    uint32_t count; // Over PATCH_NODES * PACKET_SIZE when they were too many to list.
    box_node tops[PATCH_NODES];
} patch;

// `mesh` has at least the triangles in `covered`.
static inline void patch_fill(patch *part, const mesh_bvh *mesh, region covered) {
    part->covered = covered;
    part->count = bvh_narrow(mesh, covered, part->tops, PATCH_NODES * PACKET_SIZE);
}

static inline bool patch_fits(const patch *part) {
    return part->count <= PATCH_NODES * PACKET_SIZE;
}

// Makes the surface that the patch was filled from as small as it can, for queries within its
// region.
static inline void patch_apply(const patch *part, mesh_bvh *mesh) {
    if (patch_fits(part)) {
        mesh->tops = part->tops;
        mesh->top_count = (part->count + PACKET_SIZE - 1) / PACKET_SIZE;
    }
}
