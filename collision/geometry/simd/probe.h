// The slab, the footprint, and the visit to packets.
#pragma once

#include "collision/geometry/simd/triangles.h"

static bool kernel_may_enter(const mesh_bvh *mesh, capsule probe, slab layer) {
    bounds reach = bounds_of_capsule(probe);
    lanes3 normal = splat3(layer.normal);
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        const packet *source = bvh_packet(mesh, index);
        for (unsigned first = 0; first < source->count; first += LANES) {
            triangles faces = triangles_load(source, first, probe.a);
            lanes a = dot3(faces.corner[0], normal);
            lanes b = dot3(faces.corner[1], normal);
            lanes c = dot3(faces.corner[2], normal);
            mask near = (lanes_min(lanes_min(a, b), c) <= layer.high + BOUNDS_SLACK) &
                        (lanes_max(lanes_max(a, b), c) >= layer.low - BOUNDS_SLACK);
            if (mask_bits(near) && mask_bits(near & ~clear_of_spine(&faces, &reach)))
                return true;
        }
    }
    return false;
}

// Where a ball lowered along the Y axis comes to rest on each triangle.
typedef struct {
    lanes centre, contact; // Heights.
} resting;

LANE_INLINE void rest_higher(resting *best, mask valid, lanes centre, lanes contact) {
    mask higher = valid & (centre > best->centre);
    best->centre = choose(higher, centre, best->centre);
    best->contact = choose(higher, contact, best->contact);
}

LANE_INLINE void rest_on_edge(resting *best, lanes3 corner, lanes3 edge, float radius) {
    // The edge's upright plane cuts a circle from the ball, which touches the edge's line uphill of
    // the axis. Clamping that to the edge covers its corners too.
    lanes run2 = nonzero(edge.x * edge.x + edge.z * edge.z);
    lanes nearest = -(corner.x * edge.x + corner.z * edge.z) / run2;
    lanes3 foot = mad3(corner, edge, nearest);
    lanes circle2 = lanes_max(radius * radius - foot.x * foot.x - foot.z * foot.z, splat(0));
    lanes uphill = edge.y * lanes_sqrt(circle2 / nonzero(run2 * dot3(edge, edge)));
    lanes3 point = mad3(corner, edge, clamp01(nearest + uphill));
    lanes rise2 = radius * radius - point.x * point.x - point.z * point.z;
    rest_higher(best, rise2 > 0, point.y + lanes_sqrt(lanes_max(rise2, splat(0))), point.y);
}

// `up` is each face's normal, turned to point upward.
LANE_INLINE resting rest_on(const triangles *faces, lanes3 up, float radius) {
    resting best = {splat(-1e30F), splat(0)};
    lanes3 inward[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        lanes3 edge = sub3(faces->corner[(k + 1) % 3], faces->corner[k]);
        inward[k] = cross3(faces->normal, edge);
        rest_on_edge(&best, faces->corner[k], edge, radius);
    }
    lanes centre = (dot3(faces->corner[0], up) + radius) / lanes_max(up.y, splat(1e-3F));
    lanes3 contact = {-radius * up.x, centre - radius * up.y, -radius * up.z};
    rest_higher(&best, over_face(faces, inward, contact), centre, contact.y);
    return best;
}

static bool kernel_ground(const mesh_bvh *mesh, footprint foot, float *height) {
    vec3 origin = {foot.x, foot.low, foot.z};
    bounds reach = bounds_of_capsule((capsule){origin, {foot.x, foot.high, foot.z}, foot.radius});
    float best = -1;
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        const packet *source = bvh_packet(mesh, index);
        for (unsigned first = 0; first < source->count; first += LANES) {
            triangles faces = triangles_load(source, first, origin);
            lanes3 up = scale3(faces.normal, choose(faces.normal.y < 0, splat(-1), splat(1)));
            mask walkable = up.y >= max_f(foot.min_up, 1e-3F);
            if (!mask_bits(walkable))
                continue;
            resting rest = rest_on(&faces, up, foot.radius);
            lanes ground = rest.centre - foot.radius / lanes_max(up.y, splat(1e-3F));
            walkable &= (ground >= 0) & (rest.contact <= foot.high - foot.low);
            for (unsigned found = mask_bits(walkable); found;)
                best = max_f(best, ground[take_lane(&found)]);
        }
    }
    *height = foot.low + best;
    return best >= 0;
}

static bool kernel_visit(const mesh_bvh *mesh, capsule probe, packet_visitor *visit,
                         void *context) {
    bounds reach = bounds_of_capsule(probe);
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);)
        if (!visit(bvh_packet(mesh, index), context))
            return false;
    return true;
}
