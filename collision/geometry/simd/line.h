// Rays, both ways along a line.
#pragma once

#include "collision/geometry/simd/triangles.h"

// A ray this far outside an edge, in barycentric terms, still hits: none slips through a seam.
#define SEAM 1e-5F

// The nearest crossing so far, one way along the line.
typedef struct {
    float distance;
    uint32_t triangle;
} crossing;

// With `upright`, the direction is +Y, and the products with its zeros are left out.
LANE_INLINE lanes along_line(lanes3 v, lanes3 direction, bool upright) {
    return upright ? v.y : dot3(v, direction);
}

// Solves origin + T * direction = corner 0 + U * edge 1 + V * edge 2 by Cramer's rule. The origin
// is zero here, since the triangles were loaded relative to it.
LANE_INLINE mask line_crosses(const triangles *faces, lanes3 direction, bool upright,
                              lanes *distance) {
    lanes3 corner = faces->corner[0];
    lanes3 edge1 = sub3(faces->corner[1], corner);
    lanes3 edge2 = sub3(faces->corner[2], corner);
    lanes3 p = cross3(edge2, direction);
    lanes3 q = cross3(edge1, corner);
    lanes determinant = upright ? edge1.z * edge2.x - edge1.x * edge2.z : dot3(edge1, p);
    mask facing = lanes_abs(along_line(faces->normal, direction, upright)) > 1e-5F;
    lanes inverse = 1 / choose(facing, determinant, splat(1));
    lanes u = -(upright ? corner.z * edge2.x - corner.x * edge2.z : dot3(corner, p)) * inverse;
    lanes v = -along_line(q, direction, upright) * inverse;
    *distance = -dot3(edge2, q) * inverse;
    return facing & (u >= -SEAM) & (v >= -SEAM) & (u + v <= 1 + SEAM);
}

// `way` is 1 along the direction and -1 against it.
FORCED_INLINE_IF_NATIVE bool line_report(const mesh_bvh *mesh, vec3 origin, vec3 direction,
                                         float way, crossing best, mesh_hit *hit) {
    if (best.triangle == UINT32_MAX) {
        *hit = (mesh_hit){.distance = best.distance, .triangle = UINT32_MAX};
        return false;
    }
    vec3 normal =
        packet_normal(bvh_packet(mesh, best.triangle / PACKET_SIZE), best.triangle % PACKET_SIZE);
    *hit =
        (mesh_hit){.distance = best.distance,
                   .point = vec_mad(origin, direction, way * best.distance),
                   .normal = way * vec_dot(normal, direction) < 0 ? normal : vec_scale(normal, -1),
                   .triangle = best.triangle};
    return true;
}

FORCED_INLINE_IF_NATIVE unsigned line_cast(const mesh_bvh *mesh, vec3 origin, vec3 direction,
                                           bool upright, float forward, float backward,
                                           mesh_hit *ahead, mesh_hit *behind) {
    capsule spine = {vec_scale(direction, -backward), vec_scale(direction, forward), 0};
    if (upright)
        spine = (capsule){{0, -backward, 0}, {0, forward, 0}, 0};
    bounds reach =
        bounds_make(origin, vec_min(spine.a, spine.b), vec_max(spine.a, spine.b), 0, spine);
    reach.box_only = upright;
    crossing front = {forward, UINT32_MAX};
    crossing back = {backward, UINT32_MAX};
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        const packet *source = bvh_packet(mesh, index);
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
            triangles faces = triangles_load(source, first, origin);
            lanes along;
            unsigned crossed = mask_bits(line_crosses(&faces, splat3(direction), upright, &along));
            for (crossed &= ((1U << source->count) - 1) >> first; crossed;) {
                unsigned lane = take_lane(&crossed);
                crossing met = {abs_f(along[lane]), index * PACKET_SIZE + first + lane};
                if (along[lane] < 0) {
                    if (precedes(met.distance, met.triangle, back.distance, back.triangle))
                        back = met;
                } else if (precedes(met.distance, met.triangle, front.distance, front.triangle)) {
                    front = met;
                }
            }
        }
    }
    return (unsigned)line_report(mesh, origin, direction, 1, front, ahead) |
           (unsigned)line_report(mesh, origin, direction, -1, back, behind) << 1;
}

static unsigned kernel_line(const mesh_bvh *mesh, vec3 origin, vec3 direction, float forward,
                            float backward, mesh_hit *hits) {
    return line_cast(mesh, origin, direction, false, forward, backward, &hits[0], &hits[1]);
}

static unsigned kernel_plumb(const mesh_bvh *mesh, vec3 origin, float length, mesh_hit *up,
                             mesh_hit *down) {
    return line_cast(mesh, origin, (vec3){0, 1, 0}, true, length, length, up, down);
}
