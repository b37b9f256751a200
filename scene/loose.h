// Objects that nobody holds and that have not yet come to rest.
//
// ODE turns contacts into motion, and this is the only file that knows of it. The contacts are
// ours, and every move that it proposes is swept by our kernel, so nothing tunnels at any speed. An
// object at rest is no part of it and costs nothing.
#pragma once

#include "collision/hand.h"
#include "scene/description.h"

typedef struct loose loose;

// Told of every object that a step has moved. One that is `lost` has fallen out of the world, and
// is simulated no longer.
typedef void loose_listener(uint32_t object, bool lost, void *context);

// `objects` and `all` must outlive it. Returns NULL when out of memory.
loose *loose_create(surroundings all, const source_object *objects);
void loose_free(loose *bodies);

// Sets an object moving from its pose, velocity and spin.
void loose_wake(loose *bodies, uint32_t object);

// Knocks an object on, as what ran into it would with no bounce.
void loose_strike(loose *bodies, const blow *struck);

// Stops simulating an object, and wakes whatever rested on it.
void loose_take(loose *bodies, uint32_t object);

void loose_step(loose *bodies, float seconds, loose_listener *listen, void *context);

bool loose_at_rest(const loose *bodies);
