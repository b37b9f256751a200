// An object as the thing that moves, in a hand or loose.
#pragma once

#include "collision/geometry/collision_world.h"

// A part of the moving object, in its own frame, and what that part met.
typedef void cargo_listener(capsule part, const contact *met, void *context);

// The centre of the object's bounding sphere, were it at `at`.
INLINE_IF_NATIVE vec3 cargo_middle(collision_world all, object_slot slot, pose at) {
    return pose_apply(at, object_shape_of(all, slot)->centre);
}

// Collects all else that may be within `margin` of the object at `at`.
void cargo_gather(query_set *near, collision_world all, object_slot slot, pose at, float margin,
                  grid_cache *cache);

// A bound on how far any point of the object is from where it was.
float cargo_travel(collision_world all, object_slot slot, pose from, pose to);

// Moves the object's mesh from one pose to another through `near`, which must not include the
// object itself. Tells `listen` at least of the parts that are stopped first; returns whether any
// was.
bool cargo_sweep(const query_set *near, object_slot slot, pose from, pose to,
                 cargo_listener *listen, void *context);

// The same through capsules that stand still. What it meets of them is of (0) no object.
bool cargo_sweep_capsules(collision_world all, object_slot slot, pose from, pose to,
                          const capsule *capsules, int count, cargo_listener *listen,
                          void *context);

// Tells `listen`, if not NULL, of parts within `margin` of something (of a sample, where they are
// tiny) while the object is at `at`. Returns whether any is.
bool cargo_contacts(const query_set *near, object_slot slot, pose at, float margin,
                    cargo_listener *listen, void *context);

// Whether the object, at `at`, would cut into or all but touch something, or one other object.
bool cargo_cuts(const query_set *near, object_slot slot, pose at);
bool cargo_cuts_object(collision_world all, object_slot slot, pose at, object_slot other);

// What it would cut into there. Its own passengers do not count.
overlap cargo_overlap(collision_world all, object_slot slot, pose at, grid_cache *cache);
