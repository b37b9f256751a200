// Contacts side by side, of which no two share a body that moves, and the impulses that solve them.
#pragma once

#include "collision/geometry/simd/lanes.h"
#include "world/dynamics/rigid_body.h"

typedef struct {
    rigid_body *bodies[2];
    rigid_contact touch;
} body_contact;

// A contact's three axes are its normal and two tangents.
typedef struct {
    const body_contact *contacts[LANES];
    unsigned count; // Spare lanes have a contact that never bears anything.
    rigid_body *bodies[2][LANES];
    lanes3 axes[3];
    lanes3 moments[2][3]; // About each body, of an impulse along each axis...
    lanes3 turns[2][3];   // ...and the spin that it gives.
    lanes inverse_masses[2];
    lanes response[3]; // The speeds that an impulse along the normal gives.
    lanes normal_mass, tangent_masses[3], sliding_mass;
    lanes friction, gap;
    lanes least_speed; // Of a bounce.
    lanes wanted[3];   // The least speed along the normal, and those along the tangents.
    lanes impulses[3];
    unsigned soft; // A bit for each lane with softness.
    vec3 rolling_impulses[LANES];
} contact_batch;

// Which of each body's twists is read or changed.
typedef enum {
    OF_VELOCITY = offsetof(rigid_body, velocity),
    OF_MOTION = offsetof(rigid_body, motion),
    OF_GAIN = offsetof(rigid_body, gain),
} twist_kind;

// Fills in the rest from the first `count` contacts. `spare` is for the other lanes. It is then
// ready to stop whatever would close a gap within `dt`, and returns the greatest excess of speed.
float batch_prepare(contact_batch *batch, const body_contact *spare, float dt);

// Sets the impulses to the last step's forces over `seconds`, and adds them to the bodies' gains.
void batch_warm_start(contact_batch *batch, float seconds);
void batch_keep_forces(const contact_batch *batch, float seconds);

// The speeds along the normals, or for motions the distances.
lanes batch_separation(const contact_batch *batch, twist_kind kind);

// One iteration on the velocities. Returns about how much it changed a speed.
float batch_solve(contact_batch *batches, size_t count);

// The same on the motions and with no friction, toward the distances in `wanted`.
float batch_separate(contact_batch *batches, size_t count);
