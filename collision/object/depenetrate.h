// Freeing an object from what it is in.
//
// Authors put things exactly on a surface, or a little into it, where a sweep cannot tell the sides
// apart. Before such an object moves it is shifted clear, by the least that will do.
#pragma once

#include "collision/object/object_sweep.h"

// The farthest that an object is shifted from where its author put it.
#define MOST_DEPENETRATION 0.02F

typedef struct {
    float most;
    // Whether another object would give way in its turn. If there is no space otherwise, the object
    // is shifted further into those, and out of the rest. May be NULL.
    bool (*yields)(object_slot other, const void *context);
    const void *context;
} depenetration;

// Shifts the object, and sets its `overlap` to what it is still in. Returns whether that is
// nothing, or only objects that yield.
bool depenetrate_by(const collision_world *collision, object_slot slot, depenetration rule,
                    grid_cache *cache);

// The same, for an object that a hand is taking.
void depenetrate(const collision_world *collision, object_slot slot, grid_cache *cache);

// Finds the least shift, perhaps none, that would clear the object at `at` of what is `near`.
bool depenetrate_find_shift(const query_set *near, object_slot slot, pose at, vec3 *shift);

// As object_sweep, for an object that may start flush with its neighbours or a little in them: each
// of those is tried from just clear of it. It passes through an object that it is deeper in, and
// meets a scene that it is deeper in at once. Sets `met` if it returns true.
bool depenetrate_sweep(const query_set *near, object_slot slot, pose from, pose to, contact *met);

// Whether the object, at `at`, would cut another, or one would be shut inside the other.
bool depenetrate_is_crowded(const collision_world *collision, object_slot slot, pose at,
                            object_slot other);

// Moves the object out of all others, by at most `most` and through no wall; upward if it can.
bool depenetrate_step_aside(const collision_world *collision, object_slot slot, float most,
                            grid_cache *cache);
