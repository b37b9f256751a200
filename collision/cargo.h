// An object as the thing that moves, in a hand or loose.
#pragma once

#include "collision/vicinity.h"

// A part of the moving object, in its own frame, and what that part met.
typedef void cargo_listener(capsule part, const contact *met, void *context);

// Moves the object's mesh from one pose to another through `near`, which must not include the
// object itself. Tells `listen` at least of the parts that are stopped first; returns whether any
// was.
bool cargo_sweep(const vicinity *near, uint32_t id, pose from, pose to, cargo_listener *listen,
                 void *context);

// Tells `listen`, if not NULL, of parts within `margin` of something (of a sample, where they are
// tiny) while the object is at `at`. Returns whether any is.
bool cargo_contacts(const vicinity *near, uint32_t id, pose at, float margin,
                    cargo_listener *listen, void *context);

// What the object would cut into, or all but touch, if it were at `at`.
overlap cargo_overlap(surroundings all, uint32_t id, pose at, grid_cache *cache);

// Readies an object that is about to move for the first time in a while. Authors put things exactly
// on a surface, or a little into it, where a sweep cannot tell the sides apart: this shifts it
// clear by the least that it can, and sets its `overlap`.
void cargo_loosen(surroundings all, uint32_t id, grid_cache *cache);
