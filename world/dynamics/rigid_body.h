// Rigid bodies: ODE turns contacts into motion, and this is the only file that knows of it.
//
// It is given every contact and finds none, since its own mesh collision loses fast objects.
#pragma once

#include "collision/geometry/baked.h"

typedef struct rigid_solver rigid_solver;
typedef struct dxBody rigid_body;

// Returns NULL when out of memory. Its bodies are to be freed first.
rigid_solver *rigid_solver_create(void);
void rigid_solver_free(rigid_solver *solver);

// How the mass of a body is spread, as in an object_shape.
typedef struct {
    vec3 centre;
    float inertia[6];
} mass_spread;

// It needs a mass before it is stepped. Returns NULL when out of memory.
rigid_body *rigid_create(rigid_solver *solver, mass_spread spread);

// It is then to be placed again.
void rigid_set_spread(rigid_body *body, mass_spread spread);
void rigid_set_mass(rigid_body *body, float kilograms);

// A body that stands for an arm: it neither falls nor turns.
rigid_body *rigid_create_pusher(rigid_solver *solver);
void rigid_aim_pusher(rigid_body *pusher, vec3 point, vec3 velocity, float kilograms);

// NULL is allowed.
void rigid_free(rigid_body *body);

// Poses are those of the object's frame.
void rigid_place(rigid_body *body, pose at);
pose rigid_pose(rigid_body *body);

vec3 rigid_velocity(rigid_body *body);
vec3 rigid_spin(rigid_body *body);
vec3 rigid_velocity_at(rigid_body *body, vec3 point);
void rigid_add_velocity(rigid_body *body, vec3 velocity);
void rigid_set_spin(rigid_body *body, vec3 spin);

// The share of its spin that the body loses in each step.
void rigid_set_drag(rigid_body *body, float share);

typedef struct {
    vec3 point, normal; // The normal points toward the first body.
    float gap;          // How much nearer they may come.
    float friction, bounce;
    vec3 drift;     // The velocity of the second surface, where that has no body.
    float softness; // The radius of the patch that a soft surface gives, which resists rolling.
} rigid_contact;

// Adds a contact for the next step only. `other` is NULL for something that does not yield.
void rigid_solver_touch(rigid_solver *solver, rigid_body *body, rigid_body *other,
                        rigid_contact touch, float dt);

void rigid_solver_step(rigid_solver *solver, float dt);
