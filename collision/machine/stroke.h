// Moves a joint that no hand is moving, with whoever and whatever is on it.
//
// Each short stroke is tried whole before any of it is made. What rides on the machine, or is in
// its way, goes along exactly, stays where it is or slides aside, and is swept accordingly. If
// something can do none of these, the stroke is not made: nothing is ever crushed or pushed
// through.
#pragma once

#include "collision/user.h"

// One whose state is known, and who can therefore ride.
typedef struct {
    user_state *state; // NULL for a spectator.
    user_cache *cache;
    uint32_t going; // For the stroke that is being tried.
} machine_user;

// Told of each loose object that a stroke has moved, or (with NULL) has had to leave behind.
typedef void stroke_listener(object_slot slot, const motion *by, void *context);

typedef struct {
    collision_world collision;
    machine_user *users; // Beside the first of collision.users. The rest are only obstacles.
    uint32_t user_count;
    grid_cache *cache;
    stroke_listener *listen; // May be NULL.
    void *context;
} machine_context;

// What a machine does to loose objects and hands that are in its way. It stops at all else.
typedef enum {
    FORCE_SPRING,  // It pushes only the hand that has let go of it.
    FORCE_COMMAND, // It pushes empty hands.
    FORCE_POWER,   // It pushes both.
} machine_force;

// Moves the joint toward a value. Returns false if it was stopped.
bool stroke_toward(const machine_context *context, object_slot slot, float value,
                   machine_force force);

// Whether it could start to.
bool stroke_is_possible(const machine_context *context, object_slot slot, float value,
                        machine_force force);
