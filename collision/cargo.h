// An object as the thing that moves, in a hand or loose.
#pragma once

#include "collision/vicinity.h"

// The farthest that an object is shifted to free it from where its author put it.
#define MOST_LOOSENING 0.02F

// A part of the moving object, in its own frame, and what that part met.
typedef void cargo_listener(capsule part, const contact *met, void *context);

// Twice the sine of half the angle between two rotations: the angle, as seen on a chord.
static inline float turn_between(quat from, quat to) {
    quat turn = quat_mul(to, quat_inverse(from));
    return 2 * vec_length((vec3){turn.x, turn.y, turn.z});
}

// A bound on how far any point of the object is from where it was.
float cargo_travel(surroundings all, uint32_t id, pose from, pose to);

// Moves the object's mesh from one pose to another through `near`, which must not include the
// object itself. Tells `listen` at least of the parts that are stopped first; returns whether any
// was.
bool cargo_sweep(const vicinity *near, uint32_t id, pose from, pose to, cargo_listener *listen,
                 void *context);

// Tells `listen`, if not NULL, of parts within `margin` of something (of a sample, where they are
// tiny) while the object is at `at`. Returns whether any is.
bool cargo_contacts(const vicinity *near, uint32_t id, pose at, float margin,
                    cargo_listener *listen, void *context);

// Whether the object, at `at`, would cut into or all but touch something, or one other object.
bool cargo_cuts(const vicinity *near, uint32_t id, pose at);
bool cargo_cuts_object(surroundings all, uint32_t id, pose at, uint32_t other);

// What it would cut into there. Its own passengers do not count.
overlap cargo_overlap(surroundings all, uint32_t id, pose at, grid_cache *cache);

// Readies an object that is about to move for the first time in a while. Authors put things exactly
// on a surface, or a little into it, where a sweep cannot tell the sides apart: this shifts it
// clear by the least that it can, and sets its `overlap`.
void cargo_loosen_by(surroundings all, uint32_t id, float most, grid_cache *cache);

static inline void cargo_loosen(surroundings all, uint32_t id, grid_cache *cache) {
    cargo_loosen_by(all, id, MOST_LOOSENING, cache);
}

// Finds the least shift, perhaps none, that would clear the object at `at` of what is `near`.
bool cargo_find_room(const vicinity *near, uint32_t id, pose at, float most, vec3 *shift);

// Whether the object, at `at`, would cut another, or one would be shut inside the other.
bool cargo_crowds(surroundings all, uint32_t id, pose at, uint32_t other);

// Moves the object out of all others, by at most `most` and through no wall; upward if it can.
bool cargo_step_aside(surroundings all, uint32_t id, float most, grid_cache *cache);
