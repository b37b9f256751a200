// Objects that nobody holds and that have not yet come to rest.
//
// ODE turns contacts into motion. The contacts are ours, and every move that it proposes is swept
// by our kernel, so nothing tunnels at any speed. An object at rest is no part of it and costs
// nothing.
//
// The parts are in loose/: sleep.h says who is awake, touches.h and hands.h what they touch,
// shove.h and ride.h what hands do to them, and dynamics.h how they move.
#pragma once

#include "collision/user.h"
#include "world/dynamics/saved_motion.h"

typedef struct loose loose;

// Told of every object that has been moved. One that is `lost` has fallen out of the world, and is
// simulated no longer.
typedef void loose_listener(object_slot slot, bool lost, void *context);

// An object's authored mass in kilograms, or 0 for one that goes by its size.
typedef float loose_mass(object_slot slot, void *context);

// The objects are in their places. Returns NULL when out of memory.
loose *loose_create(collision_world all, loose_listener *listen, loose_mass *mass, void *context);
void loose_free(loose *bodies);

// Objects meet this user's hands from now on. The state must stay where it is until it is removed.
// Returns false when out of memory.
bool loose_add_user(loose *bodies, const user_state *user);
void loose_remove_user(loose *bodies, const user_state *user);

// A hand has taken the object: it is simulated no longer, and what rested on it wakes.
void loose_take(loose *bodies, object_slot slot);

// A hand has let go of the object. Unless it is still held, jointed or in a socket, it moves on
// from its pose, velocity and spin.
void loose_release(loose *bodies, object_slot slot);

// Puts a lost object to sleep at `place`, or on top of what has come to be there.
void loose_return(loose *bodies, object_slot slot, pose place);

// The arrays have moved, or have room for more objects than `all` counts. Returns false when out
// of memory, and then has no room for more.
bool loose_rebind(loose *bodies, collision_world all, uint32_t capacity);

// The object is about to go elsewhere with no sweep: it stops, and what rests on it wakes.
void loose_lift(loose *bodies, object_slot slot);

// It is at its new place, where it stays until it is disturbed or released.
void loose_put(loose *bodies, object_slot slot);

// The object stays where it is, with whatever is on it.
void loose_halt(loose *bodies, object_slot slot);

// What lies on an object that was taken goes to where that now is, with no jolt.
void loose_bring_along(loose *bodies, object_slot slot);

// Stops everything; and once the objects are back in their places, starts afresh.
void loose_clear(loose *bodies);
void loose_begin(loose *bodies);

saved_motion loose_motion_of(const loose *bodies, object_slot slot);

// The object has been put where it was, before any step. One that is `moving` goes on once it is
// released.
void loose_restore(loose *bodies, object_slot slot, saved_motion motion);

void loose_step(loose *bodies, float seconds);

bool loose_at_rest(const loose *bodies);
