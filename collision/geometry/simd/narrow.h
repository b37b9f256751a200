// Lists the packets that have a triangle in a box.
#pragma once

#include "collision/geometry/simd/triangles.h"

// A ray may hit a little outside a triangle, by a share of its size.
#define NARROW_SLACK 1e-4F

typedef struct {
    const mesh_bvh *mesh;
    vec3 centre, half;
    box_node *tops;
    uint32_t count, most;
} narrowing;

LANE_INLINE mask spans_zero(lanes a, lanes b, lanes c, float half) {
    return (lanes_min(lanes_min(a, b), c) <= half) & (lanes_max(lanes_max(a, b), c) >= -half);
}

// By the box's three axes and the triangle's normal, which may let a near miss through.
LANE_INLINE bool packet_enters(const packet *source, vec3 centre, vec3 half) {
    for (unsigned first = 0; first < source->count; first += LANES) {
        triangles faces = triangles_load(source, first, centre);
        const lanes3 *at = faces.corner;
        if (mask_bits(
                spans_zero(at[0].x, at[1].x, at[2].x, half.x) &
                spans_zero(at[0].y, at[1].y, at[2].y, half.y) &
                spans_zero(at[0].z, at[1].z, at[2].z, half.z) &
                (lanes_abs(dot3(at[0], faces.normal)) <= dot3(abs3(faces.normal), splat3(half)))))
            return true;
    }
    return false;
}

LANE_INLINE void narrow_packet(narrowing *job, branch box) {
    float slack = NARROW_SLACK * (1 + box.half.x + box.half.y + box.half.z);
    if (!packet_enters(bvh_packet(job->mesh, box.child & ~CHILD_PACKET), job->centre,
                       vec_add(job->half, (vec3){slack, slack, slack})))
        return;
    if (job->count < job->most)
        nodes_append(job->tops, job->count, box);
    job->count++;
}

static void narrow_node(narrowing *job, const box_node *node) {
    for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
        unsigned near =
            boxes_in_box(node, first, job->centre, (vec3){0, 0, 0}, job->half, BOUNDS_SLACK);
        while (near && job->count <= job->most) {
            unsigned lane = first + take_lane(&near);
            if (node->child[lane] & CHILD_PACKET)
                narrow_packet(job, node_branch(node, lane));
            else
                narrow_node(job, bvh_node(job->mesh, node->child[lane]));
        }
    }
}

static uint32_t kernel_narrow(const mesh_bvh *mesh, region space, box_node *tops, uint32_t most) {
    vec3 centre = vec_lerp(space.low, space.high, 0.5F);
    vec3 half = vec_max(vec_sub(space.high, centre), vec_sub(centre, space.low));
    narrowing job = {mesh, centre, half, tops, 0, most};
    for (uint32_t i = 0; i < mesh->top_count; i++)
        narrow_node(&job, &mesh->tops[i]);
    return job.count;
}
