// An object as the thing that moves, in a hand or loose, with all of its parts.
#pragma once

#include "collision/geometry/assembly.h"

// A piece of the moving object, in that object's frame, and what that piece met.
typedef void sweep_listener(capsule part, const contact *met, void *context);

// The centre of the object's bounding sphere, were it at `at`.
INLINE_IF_NATIVE vec3 object_centre_at(const collision_world *collision, object_slot slot,
                                       pose at) {
    return pose_apply(at, object_shape_of(collision, slot)->centre);
}

// Collects all else that may be within `margin` of the object at `at`.
void object_gather(query_set *near, const collision_world *collision, object_slot slot, pose at,
                   float margin, grid_cache *cache);

// A bound on how far any point of the object is from where it was.
float object_travel(const collision_world *collision, object_slot slot, pose from, pose to);

// Moves the object's mesh from one pose to another through `near`, which must not include the
// object's own parts. Tells `listen` at least of the parts that are stopped first; returns whether
// any was.
bool object_sweep(const query_set *near, object_slot slot, pose from, pose to,
                  sweep_listener *listen, void *context);

// The same through capsules that stand still. What it meets of them is of (0) no object.
bool object_sweep_capsules(const collision_world *collision, object_slot slot, pose from, pose to,
                           const capsule *capsules, int count, sweep_listener *listen,
                           void *context);

// Tells `listen`, if not NULL, of parts within `margin` of something (of a sample, where they are
// tiny) while the object is at `at`. Returns whether any is.
bool object_contacts(const query_set *near, object_slot slot, pose at, float margin,
                     sweep_listener *listen, void *context);

// Whether the object, at `at`, would cut into or all but touch something, or one other object.
bool object_cuts(const query_set *near, object_slot slot, pose at);
bool object_cuts_object(const collision_world *collision, object_slot slot, pose at,
                        object_slot other);

// What it would cut into there. Its own riders do not count.
overlap object_overlap(const collision_world *collision, object_slot slot, pose at,
                       grid_cache *cache);
