// Rigid bodies: ODE turns contacts into motion, and this is the only file that knows of it.
//
// It is given every contact and finds none, since its own mesh collision loses fast objects.
#pragma once

#include "collision/geometry/baked.h"

typedef struct dynamics dynamics;
typedef struct dxBody rigid;

// Returns NULL when out of memory. Freeing it frees its bodies.
dynamics *dynamics_create(void);
void dynamics_free(dynamics *solver);

// `shape` must outlive the body, which needs a mass before it is stepped.
rigid *rigid_create(dynamics *solver, const object_shape *shape);
void rigid_set_mass(rigid *body, float kilograms);

// A body that stands for an arm: it neither falls nor turns.
rigid *rigid_create_ram(dynamics *solver);
void rigid_aim_ram(rigid *ram, vec3 point, vec3 velocity, float kilograms);

// NULL is allowed.
void rigid_free(rigid *body);

// Poses are those of the object's frame.
void rigid_place(rigid *body, pose at);
pose rigid_pose(rigid *body);

vec3 rigid_velocity(rigid *body);
vec3 rigid_spin(rigid *body);
vec3 rigid_velocity_at(rigid *body, vec3 point);
void rigid_add_velocity(rigid *body, vec3 velocity);
void rigid_set_spin(rigid *body, vec3 spin);

// The share of its spin that the body loses in each step.
void rigid_set_drag(rigid *body, float share);

typedef struct {
    vec3 point, normal; // The normal points toward the first body.
    float gap;          // How much nearer they may come.
    float friction, bounce;
    vec3 drift;     // The velocity of the second surface, where that has no body.
    float softness; // The radius of the patch that a soft surface gives, which resists rolling.
} rigid_contact;

// Adds a contact for the next step only. `other` is NULL for something that does not yield.
void dynamics_touch(dynamics *solver, rigid *body, rigid *other, rigid_contact touch, float dt);

void dynamics_step(dynamics *solver, float dt);
