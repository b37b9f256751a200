#include "world/dynamics/mass.h"

#include <string.h>

#include "collision/geometry/matrix.h"

#define DEFAULT_DENSITY 300 // Kilograms a cubic metre of its bounding box.
#define LEAST_MASS 0.005F

static float own_mass(const collision_world *collision, object_slot slot) {
    vec3 half = object_shape_of(collision, slot)->half;
    float given = object_model_of(collision, slot)->mass;
    return max_f(given > 0 ? given : 8 * half.x * half.y * half.z * DEFAULT_DENSITY, LEAST_MASS);
}

float mass_of(const collision_world *collision, object_slot slot) {
    float mass = 0;
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part))
        mass += own_mass(collision, part);
    return mass;
}

// The entry of a part's inertia, turned and moved by the parallel axis theorem, between two of the
// assembly's axes. `a` and `b` are those axes in the part's frame, and `offset` is in it too.
static float inertia_between(const float m[6], vec3 offset, vec3 a, vec3 b) {
    vec3 times = {m[0] * b.x + m[3] * b.y + m[4] * b.z, m[3] * b.x + m[1] * b.y + m[5] * b.z,
                  m[4] * b.x + m[5] * b.y + m[2] * b.z};
    return vec_dot(a, times) + vec_length2(offset) * vec_dot(a, b) -
           vec_dot(offset, a) * vec_dot(offset, b);
}

mass_spread mass_spread_of(const collision_world *collision, object_slot slot) {
    mass_spread whole = {.centre = object_shape_of(collision, slot)->mass_centre};
    if (!object_at(collision, slot)->first_child) {
        memcpy(whole.inertia, object_shape_of(collision, slot)->spread, sizeof whole.inertia);
        return whole;
    }
    float total = mass_of(collision, slot);
    whole.centre = (vec3){0, 0, 0};
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part))
        whole.centre = vec_mad(whole.centre,
                               pose_apply(assembly_pose(collision, slot, POSE_IDENTITY, part),
                                          object_shape_of(collision, part)->mass_centre),
                               own_mass(collision, part) / total);
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part)) {
        const object_shape *shape = object_shape_of(collision, part);
        pose at = assembly_pose(collision, slot, POSE_IDENTITY, part);
        vec3 offset = vec_sub(shape->mass_centre, pose_unapply(at, whole.centre));
        matrix axes = matrix_of(pose_relative(at, POSE_IDENTITY));
        const vec3 pairs[6][2] = {{axes.x, axes.x}, {axes.y, axes.y}, {axes.z, axes.z},
                                  {axes.x, axes.y}, {axes.x, axes.z}, {axes.y, axes.z}};
        for (int i = 0; i < 6; i++)
            whole.inertia[i] += own_mass(collision, part) / total *
                                inertia_between(shape->spread, offset, pairs[i][0], pairs[i][1]);
    }
    return whole;
}
