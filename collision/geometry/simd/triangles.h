// LANES triangles, and the closest approach of a segment to each.
#pragma once

#include "collision/geometry/simd/cursor.h"
#include "collision/geometry/tolerance.h"

typedef struct {
    lanes3 corner[3]; // Relative to the query's origin.
    lanes3 normal;
} triangles;

typedef struct {
    lanes distance;
    lanes3 point;  // On the triangle.
    lanes3 normal; // From there toward the segment.
} approach;

FORCED_INLINE_IF_NATIVE triangles triangles_load(const packet *source, unsigned first,
                                                 vec3 origin) {
    lanes3 shift = splat3(origin);
    return (triangles){{sub3(load3(source->corner[0], first), shift),
                        sub3(load3(source->corner[1], first), shift),
                        sub3(load3(source->corner[2], first), shift)},
                       load3(source->normal, first)};
}

LANE_INLINE lanes height_over(const triangles *faces, lanes3 point) {
    return dot3(sub3(point, faces->corner[0]), faces->normal);
}

// Whether the segments pq and rs both stay `margin` off the triangle's plane, on one side of it.
LANE_INLINE mask clear_of_plane(const triangles *faces, lanes3 p, lanes3 q, lanes3 r, lanes3 s,
                                float margin) {
    lanes at_p = height_over(faces, p);
    lanes at_q = height_over(faces, q);
    lanes at_r = height_over(faces, r);
    lanes at_s = height_over(faces, s);
    return (lanes_min(lanes_min(at_p, at_q), lanes_min(at_r, at_s)) > margin) |
           (lanes_max(lanes_max(at_p, at_q), lanes_max(at_r, at_s)) < -margin);
}

// As clearance_of. It is nearly exact for small triangles, where the test of the plane is weak.
FORCED_INLINE_IF_NATIVE lanes spine_clearance(const triangles *faces, const bounds *reach,
                                              lanes3 *offset) {
    const lanes3 *corner = faces->corner;
    lanes3 middle = scale3(add3(add3(corner[0], corner[1]), corner[2]), splat(1.0F / 3));
    lanes3 way = *offset = spine_offset(reach, middle);
    lanes nearest =
        lanes_min(lanes_min(dot3(sub3(corner[0], middle), way), dot3(sub3(corner[1], middle), way)),
                  dot3(sub3(corner[2], middle), way));
    return clearance_of(reach, middle, way, nearest);
}

LANE_INLINE mask clear_of_spine(const triangles *faces, const bounds *reach) {
    lanes3 offset;
    lanes clearance = spine_clearance(faces, reach, &offset);
    return beyond_margin(reach, offset, clearance);
}

// Whether `point` lies over or under the face. Never for a sliver, whose normal is zero.
LANE_INLINE mask over_face(const triangles *faces, const lanes3 inward[3], lanes3 point) {
    lanes least = lanes_min(lanes_min(dot3(sub3(point, faces->corner[0]), inward[0]),
                                      dot3(sub3(point, faces->corner[1]), inward[1])),
                            dot3(sub3(point, faces->corner[2]), inward[2]));
    return (least >= 0) & (dot3(faces->normal, faces->normal) > 0);
}

// In the search for the closest approach, `distance` is squared and `normal` is as long as the gap.
LANE_INLINE void keep_closer(approach *best, mask valid, lanes3 point, lanes3 gap) {
    lanes distance2 = dot3(gap, gap);
    mask closer = valid & (distance2 < best->distance);
    best->distance = choose(closer, distance2, best->distance);
    best->point = choose3(closer, point, best->point);
    best->normal = choose3(closer, gap, best->normal);
}

// Each stage is done for all three edges before the next, so that their divisions overlap.
LANE_INLINE void approach_edges(approach *best, lanes3 p, lanes3 along, const lanes3 corner[3],
                                const lanes3 edge[3]) {
    lanes inverse_length2 = 1 / nonzero(dot3(along, along));
    lanes share[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        // Cross products keep their precision for nearly parallel lines, where dot products cancel.
        lanes3 across = cross3(along, edge[k]);
        share[k] =
            dot3(cross3(sub3(corner[k], p), edge[k]), across) / nonzero(dot3(across, across));
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        share[k] = dot3(sub3(scale3(along, clamp01(share[k])), sub3(corner[k], p)), edge[k]) /
                   nonzero(dot3(edge[k], edge[k]));
    lanes3 point[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        point[k] = mad3(corner[k], edge[k], clamp01(share[k]));
        share[k] = clamp01(-dot3(sub3(p, point[k]), along) * inverse_length2);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        keep_closer(best, ~(mask){0}, point[k], mad3(sub3(p, point[k]), along, share[k]));
}

LANE_INLINE void approach_face(approach *best, const triangles *faces, mask valid, lanes3 point,
                               lanes height) {
    lanes3 gap = scale3(faces->normal, height);
    keep_closer(best, valid, sub3(point, gap), gap);
}

static approach closest_approach(const triangles *faces, lanes3 p, lanes3 q) {
    approach best = {.distance = splat(1e30F)};
    lanes3 along = sub3(q, p);
    lanes at_p = height_over(faces, p);
    lanes at_q = height_over(faces, q);
    lanes3 edges[3] = {sub3(faces->corner[1], faces->corner[0]),
                       sub3(faces->corner[2], faces->corner[1]),
                       sub3(faces->corner[0], faces->corner[2])};
    lanes3 inward[3] = {cross3(faces->normal, edges[0]), cross3(faces->normal, edges[1]),
                        cross3(faces->normal, edges[2])};

    // Of the segment's points only the one nearest to the plane can be closest to the face's
    // interior: an end, or where it passes through.
    mask through = at_p * at_q < 0;
    mask q_nearer = lanes_abs(at_q) < lanes_abs(at_p);
    lanes share = choose(through, lanes_abs(at_p) / nonzero(lanes_abs(at_p - at_q)),
                         choose(q_nearer, splat(1), splat(0)));
    lanes3 nearest = mad3(p, along, share);
    lanes height = choose(through, splat(0), choose(q_nearer, at_q, at_p));
    approach_face(&best, faces, over_face(faces, inward, nearest), nearest, height);

    approach_edges(&best, p, along, faces->corner, edges);

    best.distance = lanes_sqrt(best.distance);
    mask crossing = best.distance < CROSSING_DISTANCE;
    best.normal = choose3(crossing, faces->normal, scale3(best.normal, 1 / nonzero(best.distance)));
    best.distance = choose(crossing, splat(0), best.distance);
    return best;
}

LANE_INLINE mesh_hit hit_in_lane(const approach *near, unsigned lane, vec3 origin,
                                 uint32_t triangle) {
    return (mesh_hit){.distance = near->distance[lane],
                      .point = vec_add(lane3(near->point, lane), origin),
                      .normal = lane3(near->normal, lane),
                      .triangle = triangle};
}

// Orders candidates by `value`, and equal ones by their triangle's number.
LANE_INLINE bool precedes(float value, uint32_t triangle, float best, uint32_t best_triangle) {
    return value < best || (value == best && triangle < best_triangle);
}
