// Objects that nobody holds and that have not yet come to rest.
//
// ODE turns contacts into motion. The contacts are ours, and every move that it proposes is swept
// by our kernel, so nothing tunnels at any speed. An object at rest is no part of it and costs
// nothing.
//
// sleep.h says who is awake, touches.h and hands.h what they touch, pushing.h and riding.h what
// hands do to them, and rigid_body.h how they move.
#pragma once

#include "collision/user.h"
#include "world/dynamics/saved_motion.h"

typedef struct dynamics dynamics;

// Told of every object that has been moved. One that is `lost` has fallen out of the world, and is
// simulated no longer.
typedef void dynamics_listener(object_slot slot, bool lost, void *context);

// An object's authored mass in kilograms, or 0 for one that goes by its size.
typedef float dynamics_mass(object_slot slot, void *context);

// The objects are in their places. Returns NULL when out of memory.
dynamics *dynamics_create(collision_world collision, dynamics_listener *listen, dynamics_mass *mass,
                          void *context);
void dynamics_free(dynamics *dynamics);

// Objects meet this user's hands from now on. The state must stay where it is until it is removed.
// Returns false when out of memory.
bool dynamics_add_user(dynamics *dynamics, const user_state *user);
void dynamics_remove_user(dynamics *dynamics, const user_state *user);

// A hand has taken the object: it is simulated no longer, and what rested on it wakes.
void dynamics_take(dynamics *dynamics, object_slot slot);

// A hand has let go of the object. Unless it is still held, jointed or in a socket, it moves on
// from its pose, velocity and spin.
void dynamics_release(dynamics *dynamics, object_slot slot);

// Puts a lost object to sleep at `at`, or on top of what has come to be there.
void dynamics_return(dynamics *dynamics, object_slot slot, pose at);

// The arrays have moved, or have space for more objects than `collision` counts. Returns false when
// out of memory, and then has no space for more.
bool dynamics_rebind(dynamics *dynamics, collision_world collision, uint32_t capacity);

// The object is about to go elsewhere with no sweep: it stops, and what rests on it wakes.
void dynamics_lift(dynamics *dynamics, object_slot slot);

// It is at its new place, where it stays until it is disturbed or released.
void dynamics_put(dynamics *dynamics, object_slot slot);

// The object stays where it is, with whatever is on it.
void dynamics_halt(dynamics *dynamics, object_slot slot);

// What lies on an object that was taken goes to where that now is, with no jolt.
void dynamics_bring_along(dynamics *dynamics, object_slot slot);

// Stops everything; and once the objects are back in their places, starts afresh.
void dynamics_clear(dynamics *dynamics);
void dynamics_begin(dynamics *dynamics);

saved_motion dynamics_motion_of(const dynamics *dynamics, object_slot slot);

// The object has been put where it was, before any step. One that is `moving` goes on once it is
// released.
void dynamics_restore(dynamics *dynamics, object_slot slot, saved_motion motion);

void dynamics_step(dynamics *dynamics, float seconds);

bool dynamics_at_rest(const dynamics *dynamics);
