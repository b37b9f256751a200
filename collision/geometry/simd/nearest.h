// The nearest triangle to a capsule's axis.
//
// A triangle is no farther than its middle and no nearer than a plane beside it. The middles narrow
// the search as it goes, and only triangles whose planes are nearer than all of them get the exact
// test.
#pragma once

#include "collision/geometry/simd/batch.h"

enum { MOST_WAITING = 24 };

// LANES triangles, some of which may turn out to be the nearest.
typedef struct {
    lanes least; // Their distances are at least this.
    uint32_t number;
} candidates;

typedef struct {
    const mesh_bvh *mesh;
    capsule probe;
    mesh_hit best;
    unsigned count;
    candidates waiting[MOST_WAITING];
} nearest_query;

FORCED_INLINE_IF_NATIVE void nearest_in_batch(nearest_query *query, batch *some) {
    mesh_hit *best = &query->best;
    approach closest = closest_approach(&some->faces, splat3((vec3){0, 0, 0}),
                                        splat3(vec_sub(query->probe.b, query->probe.a)));
    for (unsigned near = some->used & mask_bits(closest.distance <= best->distance); near;) {
        unsigned lane = take_lane(&near);
        if (precedes(closest.distance[lane], some->numbers[lane], best->distance, best->triangle))
            *best = hit_in_lane(&closest, lane, query->probe.a, some->numbers[lane]);
    }
    some->used = 0;
}

// Tests those of the waiting triangles that may be within `most`.
static void nearest_settle(nearest_query *query, float most) {
    batch some;
    some.used = 0;
    for (const candidates *next = query->waiting; next < query->waiting + query->count; next++) {
        const packet *source = bvh_packet(query->mesh, next->number / PACKET_SIZE);
        unsigned first = next->number % PACKET_SIZE;
        unsigned wanted = mask_bits(next->least <= most) & lanes_filled(source, first);
        if (!wanted)
            continue;
        triangles faces = triangles_load(source, first, query->probe.a);
        while ((wanted = batch_take(&some, &faces, wanted, next->number))) {
            nearest_in_batch(query, &some);
            most = min_f(most, query->best.distance + BOUNDS_SLACK);
        }
    }
    if (some.used)
        nearest_in_batch(query, &some);
    query->count = 0;
}

// Sets how near and how far the triangles may be. Returns false if all are out of reach.
LANE_INLINE bool bracket(const triangles *faces, const bounds *reach, lanes *least, lanes *most) {
    lanes at_a = height_over(faces, splat3(reach->start));
    lanes at_b = height_over(faces, splat3(reach->along));
    lanes off_plane = lanes_max(lanes_min(at_a, at_b), -lanes_max(at_a, at_b));
    if (!mask_bits(off_plane <= reach->spine_margin))
        return false;
    lanes3 offset;
    lanes clearance = spine_clearance(faces, reach, &offset);
    lanes length = lanes_sqrt(dot3(offset, offset));
    *least = lanes_max(off_plane, clearance / nonzero(length));
    // The middle of a large triangle is rounded as its corners are.
    *most = length + 1e-5F * dot3(abs3(faces->corner[0]), splat3((vec3){1, 1, 1}));
    return mask_bits(*least <= reach->spine_margin);
}

static __attribute__((noinline)) bool nearest_search(const mesh_bvh *mesh, const capsule *probe,
                                                     mesh_hit *hit) {
    bounds reach = bounds_of_capsule(*probe);
    nearest_query query;
    query.mesh = mesh;
    query.probe = *probe;
    query.best = (mesh_hit){.distance = probe->radius, .triangle = UINT32_MAX};
    query.count = 0;
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        const packet *source = bvh_packet(mesh, index);
        for (unsigned first = 0; first < source->count; first += LANES) {
            triangles faces = triangles_load(source, first, probe->a);
            lanes least;
            lanes most;
            if (!bracket(&faces, &reach, &least, &most))
                continue;
            float within = lanes_least(most) + BOUNDS_SLACK;
            if (!hit && within < probe->radius)
                return true;
            query.waiting[query.count++] = (candidates){least, index * PACKET_SIZE + first};
            if (query.count == MOST_WAITING || !hit)
                nearest_settle(&query, reach.spine_margin);
            if (!hit && query.best.triangle != UINT32_MAX)
                return true;
            within = min_f(within, query.best.distance) + BOUNDS_SLACK;
            reach.box_margin = reach.spine_margin = min_f(reach.spine_margin, within);
        }
    }
    if (query.count > 0)
        nearest_settle(&query, reach.spine_margin);
    if (!hit || query.best.triangle == UINT32_MAX)
        return false;
    *hit = query.best;
    return true;
}

static bool kernel_nearest(const mesh_bvh *mesh, const capsule *probe, mesh_hit *hit) {
    return tops_in_box(mesh, capsule_box(probe)) && nearest_search(mesh, probe, hit);
}

LANE_INLINE lanes span_gap(lanes a, lanes b, lanes c, float centre, float half) {
    lanes over = lanes_min(lanes_min(a, b), c) - centre;
    lanes under = centre - lanes_max(lanes_max(a, b), c);
    return lanes_max(lanes_max(over, under) - half, splat(0));
}

// From the box of each triangle to that of the axis: the better bound beside a large, upright one.
LANE_INLINE lanes box_gap(const triangles *faces, const bounds *reach) {
    const lanes3 *at = faces->corner;
    lanes3 gap = {span_gap(at[0].x, at[1].x, at[2].x, reach->centre.x, reach->half.x),
                  span_gap(at[0].y, at[1].y, at[2].y, reach->centre.y, reach->half.y),
                  span_gap(at[0].z, at[1].z, at[2].z, reach->centre.z, reach->half.z)};
    return lanes_sqrt(dot3(gap, gap));
}

static float kernel_clearance(const mesh_bvh *mesh, const capsule *probe) {
    bounds reach = bounds_of_capsule(*probe);
    lanes nearest = splat(probe->radius);
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        for (unsigned first = 0; first < PACKET_SIZE; first += LANES) {
            triangles faces = triangles_load(bvh_packet(mesh, index), first, probe->a);
            lanes least;
            lanes most;
            if (bracket(&faces, &reach, &least, &most))
                nearest = lanes_min(nearest, lanes_max(least, box_gap(&faces, &reach)));
        }
    }
    return lanes_least(nearest);
}
