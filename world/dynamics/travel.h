// Bounds on how far a motion takes any point of an object. They go by its box, so a rod that rolls
// has gone little further than its middle.
#pragma once

#include "collision/object/object_sweep.h"

// For a turn about the shape's centre, given in its frame as an axis that is as long as the chord.
static inline float swing_of(const object_shape *shape, vec3 turn) {
    vec3 t = {abs_f(turn.x), abs_f(turn.y), abs_f(turn.z)};
    vec3 h = shape->half;
    vec3 corner = {t.y * h.z + t.z * h.y, t.z * h.x + t.x * h.z, t.x * h.y + t.y * h.x};
    return sqrt_f(min_f(vec_length2(corner), vec_length2(turn) * shape->radius * shape->radius));
}

static inline float shape_travel(const object_shape *shape, pose from, pose to) {
    quat turn = quat_mul(quat_inverse(from.rotation), to.rotation);
    return 2 * swing_of(shape, (vec3){turn.x, turn.y, turn.z}) +
           vec_distance(pose_apply(from, shape->centre), pose_apply(to, shape->centre));
}

// With all of its parts.
static inline float travel_of(const collision_world *collision, object_slot slot, pose from,
                              pose to) {
    return object_at(collision, slot)->first_child
               ? object_travel(collision, slot, from, to)
               : shape_travel(object_shape_of(collision, slot), from, to);
}
