// Walks a surface's tree, and yields the packets that a query's bounds may reach.
#pragma once

#include <stddef.h>

#include "collision/geometry/simd/lanes.h"

// Bounds are this much larger than asked for, so that rounding never hides a tie.
#define BOUNDS_SLACK 2e-5F

// A query lies within both a box and a capsule, its spine. Coordinates are relative to `origin`, a
// point of the query, so that precision does not depend on where in the scene it is.
typedef struct {
    vec3 origin;
    vec3 centre, half;
    vec3 start, along;
    float inverse_length2;
    float box_margin, spine_margin;
    bool box_only; // The box is as tight as the spine.

    // A sweep lies within `hull_margin` of the hull of these and the origin, which is tighter.
    bool has_hull;
    vec3 hull[3];
    float hull_margin;
} bounds;

typedef struct {
    const mesh_bvh *mesh;
    uint32_t next_top;
    unsigned depth;
    uint32_t stack[BVH_MAX_DEPTH * PACKET_SIZE];
} cursor;

LANE_INLINE bounds bounds_make(vec3 origin, vec3 low, vec3 high, float margin, capsule spine) {
    vec3 along = vec_sub(spine.b, spine.a);
    return (bounds){.origin = origin,
                    .centre = vec_scale(vec_add(low, high), 0.5F),
                    .half = vec_scale(vec_sub(high, low), 0.5F),
                    .start = spine.a,
                    .along = along,
                    .inverse_length2 = 1 / max_f(vec_length2(along), 1e-24F),
                    .box_margin = margin + BOUNDS_SLACK,
                    .spine_margin = spine.radius + BOUNDS_SLACK};
}

LANE_INLINE bounds bounds_of_capsule(capsule probe) {
    vec3 zero = {0, 0, 0};
    vec3 end = vec_sub(probe.b, probe.a);
    return bounds_make(probe.a, vec_min(zero, end), vec_max(zero, end), probe.radius,
                       (capsule){zero, end, probe.radius});
}

// From the spine to `point`, by the shortest way.
LANE_INLINE lanes3 spine_offset(const bounds *reach, lanes3 point) {
    lanes3 from_start = sub3(point, splat3(reach->start));
    lanes3 along = splat3(reach->along);
    lanes share = clamp01(dot3(from_start, along) * reach->inverse_length2);
    return sub3(from_start, scale3(along, share));
}

// How far something lies beyond the query along `offset`, times the length of that. `offset` leads
// from the spine to its `middle`, and `nearest` is the least that it has along `offset` from there.
LANE_INLINE lanes clearance_of(const bounds *reach, lanes3 middle, lanes3 offset, lanes nearest) {
    if (!reach->has_hull)
        return dot3(offset, offset) + nearest;
    lanes farthest = lanes_max(
        lanes_max(splat(0), dot3(splat3(reach->hull[0]), offset)),
        lanes_max(dot3(splat3(reach->hull[1]), offset), dot3(splat3(reach->hull[2]), offset)));
    return dot3(middle, offset) + nearest - farthest;
}

// Whether a clearance exceeds the query's margin.
LANE_INLINE mask beyond_margin(const bounds *reach, lanes3 offset, lanes clearance) {
    float margin = reach->has_hull ? reach->hull_margin : reach->spine_margin;
    return (clearance > 0) & (clearance * clearance > dot3(offset, offset) * (margin * margin));
}

// The boxes that come within `margin` of another, which is given relative to `origin`.
LANE_INLINE unsigned boxes_in_box(const box_node *node, unsigned first, vec3 origin, vec3 centre,
                                  vec3 half, float margin) {
    lanes3 apart = sub3(sub3(load3(node->centre, first), splat3(origin)), splat3(centre));
    lanes3 gap = sub3(abs3(apart), add3(load3(node->half, first), splat3(half)));
    return mask_bits(lanes_max(lanes_max(gap.x, gap.y), gap.z) <= margin);
}

// Most queries meet nothing, and this tells so before their bounds are worked out.
LANE_INLINE bool tops_in_box(const mesh_bvh *mesh, region space) {
    lanes3 low = splat3(space.low);
    lanes3 high = splat3(space.high);
    for (uint32_t i = 0; i < mesh->top_count; i++) {
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
            lanes3 centre = load3(mesh->tops[i].centre, first);
            lanes3 half = load3(mesh->tops[i].half, first);
            lanes3 top = add3(centre, half);
            lanes3 bottom = sub3(centre, half);
            if (mask_bits((top.x >= low.x) & (top.y >= low.y) & (top.z >= low.z) &
                          (bottom.x <= high.x) & (bottom.y <= high.y) & (bottom.z <= high.z)))
                return true;
        }
    }
    return false;
}

LANE_INLINE unsigned boxes_in_reach(const box_node *node, unsigned first, const bounds *reach) {
    unsigned near =
        boxes_in_box(node, first, reach->origin, reach->centre, reach->half, reach->box_margin);
    if (!near || reach->box_only)
        return near;
    lanes3 centre = sub3(load3(node->centre, first), splat3(reach->origin));
    lanes3 offset = spine_offset(reach, centre);
    lanes clearance =
        clearance_of(reach, centre, offset, -dot3(abs3(offset), load3(node->half, first)));
    return near & ~mask_bits(beyond_margin(reach, offset, clearance));
}

LANE_INLINE void cursor_start(cursor *walk, const mesh_bvh *mesh) {
    walk->mesh = mesh;
    walk->next_top = 0;
    walk->depth = 0;
}

// Finds the next packet. `reach` may shrink between calls.
FORCED_INLINE_IF_NATIVE bool cursor_next(cursor *walk, const bounds *reach, uint32_t *index) {
    for (;;) {
        const box_node *node;
        if (walk->depth > 0) {
            uint32_t child = walk->stack[--walk->depth];
            if (child & CHILD_PACKET) {
                *index = child & ~CHILD_PACKET;
                return true;
            }
            node = bvh_node(walk->mesh, child);
        } else if (walk->next_top < walk->mesh->top_count) {
            node = &walk->mesh->tops[walk->next_top++];
        } else {
            return false;
        }
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES)
            for (unsigned near = boxes_in_reach(node, first, reach); near;)
                walk->stack[walk->depth++] = node->child[first + take_lane(&near)];
    }
}
