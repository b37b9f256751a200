// Which objects are simulated: waking them, and putting them to sleep.
#pragma once

#include "world/dynamics/state.h"

// Why an object wakes decides what is done if it is in something.
typedef enum {
    WAKE_PUSHED,      // Unless it can be shifted clear, it stays as it is.
    WAKE_UNSUPPORTED, // It passes through the objects that it cannot be shifted out of.
    WAKE_RELEASED,    // The same, after a longer shift: it must not be left hanging by a corner.
} wake_cause;

// Wakes a loose object. Returns NULL for one that is held, jointed, in a socket, or stuck.
awake_object *sleep_wake(dynamics *dynamics, object_slot slot, wake_cause cause);

// Shifts an awake object out of what it has come to be in, as far as that can be done.
void sleep_untangle(dynamics *dynamics, object_slot slot);

// Wakes the sleepers that an awake object disturbs by its contacts.
void sleep_wake_touched(dynamics *dynamics, object_slot slot);

// Wakes the sleepers that rested on the object, if it has moved from under them or is `leaving`.
void sleep_wake_supported(dynamics *dynamics, object_slot slot, bool leaving);

// Notes that a sleeper may now be resting on the object.
void sleep_mark_support(dynamics *dynamics, object_slot slot);

// The same for all that is near a sleeper.
void sleep_mark_neighbours(dynamics *dynamics, object_slot slot);

// Counts a step, and puts the object to sleep once it has been still for long enough. Returns
// whether it did.
bool sleep_if_still(dynamics *dynamics, awake_object *moving, float dt);

// Takes the object out of the simulation, if it is in it.
void sleep_remove(dynamics *dynamics, object_slot slot);
