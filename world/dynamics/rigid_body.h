// A rigid body: its mass, where it is and how it moves. rigid_solver.h steps it.
#pragma once

#include <stdint.h>

#include "collision/geometry/matrix.h"

// How the mass of a body is spread, as in an object_shape.
typedef struct {
    vec3 centre;
    float inertia[6];
} mass_spread;

// The padding lets each be read as one SIMD value.
typedef struct {
    PADDED_VEC3(linear);
    PADDED_VEC3(angular);
} twist;

typedef struct rigid_body {
    twist velocity;
    double centre[3]; // Of its mass.
    quat rotation;
    mass_spread spread;
    float inverse_mass;
    float drag;     // The share of its spin that it loses in each step...
    float damping;  // ...and of all its motion.
    float ballast;  // This share of its inertia about all axes is added to that about each.
    bool is_pusher; // It stands for an arm: it neither falls nor turns.

    // The solver's, in the step under way.
    twist motion; // How far it has moved and turned.
    twist gain;   // Of velocity, in the last substep.
    matrix inverse_inertia;
    bool listed;
    struct rigid_body *island, *next; // The body that stands for its island, and the next in that.
    uint32_t contact_count, first_contact; // Of the island that it stands for.
    uint32_t next_batch;
} rigid_body;

typedef struct {
    vec3 point, normal; // The normal points toward the first body.
    float gap;          // How much nearer they may come.
    float friction, bounce;
    vec3 drift;     // The velocity of the second surface, where that has no body.
    float softness; // The radius of the patch that a soft surface gives, which resists rolling.
    vec3 *force;    // Or NULL: what it bore in the last step, on either body. The step rewrites it.
} rigid_contact;

// It needs a mass before it is stepped. Both return NULL when out of memory.
rigid_body *rigid_create(mass_spread spread);
rigid_body *rigid_create_pusher(void);

// NULL is allowed.
void rigid_free(rigid_body *body);

// Poses are those of the object's frame. A body whose spread has changed is to be placed again.
void rigid_place(rigid_body *body, pose at);
pose rigid_pose(const rigid_body *body);

// From the centre of mass to the point.
static inline vec3 rigid_arm(const rigid_body *body, vec3 point) {
    return (vec3){(float)(point.x - body->centre[0]), (float)(point.y - body->centre[1]),
                  (float)(point.z - body->centre[2])};
}

static inline vec3 rigid_velocity(const rigid_body *body) {
    return body->velocity.linear;
}

static inline vec3 rigid_spin(const rigid_body *body) {
    return body->velocity.angular;
}

static inline vec3 rigid_velocity_at(const rigid_body *body, vec3 point) {
    return vec_add(rigid_velocity(body), vec_cross(rigid_spin(body), rigid_arm(body, point)));
}

static inline void rigid_add_velocity(rigid_body *body, vec3 velocity) {
    body->velocity.linear = vec_add(body->velocity.linear, velocity);
}

// Leaves it this share of its velocity and spin.
void rigid_slow(rigid_body *body, float share);

// The body has been lifted by so much, and not by its own motion. That costs it the energy, as far
// as it has any, or a rod that is eased out of the floor at each edge would roll for ever.
void rigid_pay_for_rise(rigid_body *body, float rise);

// In scene space.
matrix rigid_inverse_inertia(const rigid_body *body);

// Makes the body's `motion`, of a step of `dt`. One that `flies` keeps its angular momentum.
void rigid_move(rigid_body *body, bool flies, float dt);
