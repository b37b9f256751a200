// The swept capsule, by conservative advancement.
//
// The closest points of a segment and a triangle give a plane with all of the triangle behind it.
// The segment's ends move on straight lines, so it can safely go on until one of them nears that
// plane. Repeating this is Newton's method on the distance: exact at once against a face, and never
// past the contact, whatever the speed.
#pragma once

#include "collision/geometry/simd/batch.h"

// A step that does not arrive takes up a quarter of a skin of the difference between the two ends'
// motions. Up to this many quarters, a sweep is given a step for each, and so never stops short.
#define MOST_ROCKING 240

typedef struct {
    vec3 origin;
    vec3 from_b, to_a, to_b; // Relative to the origin, which is where end a starts.
    float radius, skin;
    int most_steps;
    mesh_hit first;
} sweep_query;

// Around the motion as far as `to_a` and `to_b`.
LANE_INLINE bounds sweep_bounds(const sweep_query *sweep, vec3 to_a, vec3 to_b) {
    vec3 zero = {0, 0, 0};
    vec3 low = vec_min(vec_min(zero, sweep->from_b), vec_min(to_a, to_b));
    vec3 high = vec_max(vec_max(zero, sweep->from_b), vec_max(to_a, to_b));
    float margin = sweep->radius + sweep->skin;

    // The spine is the capsule half way along, or the path of its middle: whichever is thinner.
    float travel2 = max_f(vec_length2(to_a), vec_length2(vec_sub(to_b, sweep->from_b)));
    float length2 = max_f(vec_length2(sweep->from_b), vec_length2(vec_sub(to_b, to_a)));
    bool short_motion = travel2 < length2;
    vec3 first = short_motion ? to_a : sweep->from_b;
    vec3 second = short_motion ? sweep->from_b : to_a;
    capsule spine = {vec_scale(first, 0.5F), vec_lerp(second, to_b, 0.5F), 0};
    bounds reach = bounds_make(sweep->origin, low, high, margin, spine);
    reach.has_hull = true;
    reach.hull[0] = sweep->from_b;
    reach.hull[1] = to_a;
    reach.hull[2] = to_b;
    reach.hull_margin = sweep->radius + sweep->skin / 2 + BOUNDS_SLACK;
    return reach;
}

// How much of what remains of an end's motion brings it from `now` to `goal` over the plane.
LANE_INLINE lanes share_until(lanes now, lanes finally, float goal) {
    return choose(finally < goal, clamp01((now - goal) / nonzero(now - finally)), splat(1));
}

LANE_INLINE void sweep_record(sweep_query *sweep, unsigned stopped, lanes t, const approach *near,
                              const uint32_t *numbers) {
    while (stopped) {
        unsigned lane = take_lane(&stopped);
        uint32_t triangle = numbers[lane];
        // Several triangles often stop a capsule at its very start; the nearest is the real one.
        const mesh_hit *best = &sweep->first;
        if (t[lane] < best->t || (t[lane] == best->t && precedes(near->distance[lane], triangle,
                                                                 best->distance, best->triangle))) {
            sweep->first = hit_in_lane(near, lane, sweep->origin, triangle);
            sweep->first.t = t[lane];
        }
    }
}

// Empties the batch.
static void sweep_batch(sweep_query *sweep, batch *some) {
    mask moving = mask_of(some->used);
    some->used = 0;
    lanes3 from_b = splat3(sweep->from_b);
    lanes3 to_a = splat3(sweep->to_a);
    lanes3 to_b = splat3(sweep->to_b);
    float goal = sweep->radius + sweep->skin / 4;
    lanes least = splat(sweep->radius);
    lanes t = splat(0);
    for (int step = 0; mask_bits(moving); step++) {
        lanes3 a = scale3(to_a, t);
        lanes3 b = mad3(from_b, sub3(to_b, from_b), t);
        approach near = closest_approach(&some->faces, a, b);
        if (step == 0) {
            moving &= near.distance > 0;
            least = lanes_min(least, near.distance);
        }
        lanes final_a = dot3(sub3(to_a, near.point), near.normal);
        lanes final_b = dot3(sub3(to_b, near.point), near.normal);
        moving &= ~((lanes_min(final_a, final_b) >= least) & (near.distance > 0));

        mask arrived = near.distance <= sweep->radius + sweep->skin / 2;
        mask stopped = step == sweep->most_steps ? moving : moving & arrived;
        sweep_record(sweep, mask_bits(stopped), t, &near, some->numbers);

        lanes share = lanes_min(share_until(dot3(sub3(a, near.point), near.normal), final_a, goal),
                                share_until(dot3(sub3(b, near.point), near.normal), final_b, goal));
        t += (1 - t) * share;
        moving &= ~stopped & (t <= splat(sweep->first.t));
    }
}

static __attribute__((noinline)) bool sweep_search(const mesh_bvh *mesh, const capsule_move *move,
                                                   float skin, mesh_hit *hit) {
    vec3 origin = move->from.a;
    sweep_query *sweep = &(sweep_query){.origin = origin,
                                        .from_b = vec_sub(move->from.b, origin),
                                        .to_a = vec_sub(move->to_a, origin),
                                        .to_b = vec_sub(move->to_b, origin),
                                        .radius = move->from.radius,
                                        .skin = skin,
                                        .first = {.t = 2}};
    float rocking = 4 * vec_distance(sweep->to_a, vec_sub(sweep->to_b, sweep->from_b)) / skin;
    bool exact = rocking <= MOST_ROCKING;
    sweep->most_steps = SWEEP_MAX_STEPS + (exact ? (int)rocking : 0);
    bounds reach = sweep_bounds(sweep, sweep->to_a, sweep->to_b);
    batch some;
    some.used = 0;
    cursor walk;
    cursor_start(&walk, mesh);
    for (uint32_t index; cursor_next(&walk, &reach, &index);) {
        const packet *source = bvh_packet(mesh, index);
        for (unsigned first = 0; first < source->count; first += LANES) {
            triangles faces = triangles_load(source, first, sweep->origin);
            unsigned near =
                lanes_filled(source, first) &
                ~mask_bits(clear_of_plane(&faces, splat3((vec3){0, 0, 0}), splat3(sweep->from_b),
                                          splat3(sweep->to_a), splat3(sweep->to_b), sweep->radius));
            if (near)
                near &= ~mask_bits(clear_of_spine(&faces, &reach));
            if (!near || !(near = batch_take(&some, &faces, near, index * PACKET_SIZE + first)))
                continue;
            float before = sweep->first.t;
            sweep_batch(sweep, &some);
            batch_take(&some, &faces, near, index * PACKET_SIZE + first);
            float t = sweep->first.t;
            if (t < before && !hit)
                return true;
            // Nothing beyond a contact matters. A triangle there might yet stop an inexact sweep
            // short, so leaving it out would make the result depend on their order.
            if (t < before && exact)
                reach = sweep_bounds(sweep, vec_scale(sweep->to_a, t),
                                     vec_lerp(sweep->from_b, sweep->to_b, t));
        }
    }
    if (some.used)
        sweep_batch(sweep, &some);
    if (hit && sweep->first.t <= 1)
        *hit = sweep->first;
    return sweep->first.t <= 1;
}

static bool kernel_sweep(const mesh_bvh *mesh, const capsule_move *move, float skin,
                         mesh_hit *hit) {
    return tops_in_box(mesh, capsule_move_box(move, skin)) && sweep_search(mesh, move, skin, hit);
}
