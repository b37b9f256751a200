// Objects that nobody holds and that have not yet come to rest.
//
// A solver turns contacts into motion, and every move that it proposes is swept, so nothing tunnels
// at any speed. An object at rest is no part of it and costs nothing.
//
// sleep.h says who is awake, touches.h and hands.h what they touch, pushing.h and riding.h what
// hands do to them, rigid_solver.h how they would move, and advance.h how far they get.
#pragma once

#include "base/budget.h"
#include "collision/user.h"
#include "scene/convex/hull_tree.h"
#include "world/dynamics/saved_motion.h"
#include "world/dynamics/surface.h"

typedef struct dynamics dynamics;

// Told of every object that has been moved. One that is `lost` has fallen out of the world, and is
// simulated no longer.
typedef void dynamics_listener(object_slot slot, bool lost, void *context);

// What the file gives for an object; below 0 where it gives nothing.
typedef surface dynamics_surface(object_slot slot, void *context);

// The objects are in their places. Returns NULL when out of memory.
dynamics *dynamics_create(const collision_world *collision, const hull_trees *trees,
                          dynamics_listener *listen, dynamics_surface *surface_of, void *context);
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
bool dynamics_rebind(dynamics *dynamics, const collision_world *collision, uint32_t capacity);

// The object is about to go elsewhere with no sweep: it stops, and what rests on it wakes.
void dynamics_lift(dynamics *dynamics, object_slot slot);

// It is at its new place, where it stays until it is disturbed or released.
void dynamics_put(dynamics *dynamics, object_slot slot);

// The object stays where it is, with whatever is on it.
void dynamics_halt(dynamics *dynamics, object_slot slot);

// The object has come off `parent`, which may be 0.
void dynamics_part(dynamics *dynamics, object_slot slot, object_slot parent);

// The object, or (0) nothing, has gained or lost a part.
void dynamics_reshape(dynamics *dynamics, object_slot slot);

// What the object rested on may have gone.
void dynamics_wake(dynamics *dynamics, object_slot slot);

// The static scene has changed.
void dynamics_forget_scene(dynamics *dynamics);

// Stops everything; and once the objects are back in their places, starts afresh.
void dynamics_clear(dynamics *dynamics);
void dynamics_begin(dynamics *dynamics);

saved_motion dynamics_motion_of(const dynamics *dynamics, object_slot slot);

// The object has been put where it was, before any step. One that is `moving` goes on once it is
// released.
void dynamics_restore(dynamics *dynamics, object_slot slot, saved_motion motion);

// Once the budget is spent, the objects that have not been reached stand still, and go first in the
// next step. Returns false if that left any behind the clock. That time is not made up.
bool dynamics_step(dynamics *dynamics, float seconds, const work_budget *budget);

bool dynamics_at_rest(const dynamics *dynamics);
