// Which objects are simulated: waking them, and putting them to sleep.
#pragma once

#include "world/dynamics/state.h"

// Outside a step's budget, no more objects than this are looked at for one cause. The rest of a
// large heap is left to the steps.
enum { MOST_AT_ONCE = 32 };

// Why an object wakes decides what is done if it is in something.
typedef enum {
    WAKE_PUSHED,      // Unless it can be shifted clear, it stays as it is.
    WAKE_UNSUPPORTED, // It passes through the objects that it cannot be shifted out of.
    WAKE_RELEASED,    // The same, after a longer shift: it must not be left hanging by a corner.
} wake_cause;

// Wakes a loose object. Returns NULL for one that is held, jointed, in a socket, or stuck.
awake_object *sleep_wake(dynamics *dynamics, object_slot slot, wake_cause cause);

// Wakes what an awake object bore or is in, unless that has been done.
void sleep_spread(dynamics *dynamics, object_slot slot);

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

// Counts a step for those in it, and marks those that may sleep: whole islands that have been still
// for long enough. One that slept while its neighbours moved would soon be woken, with a jolt.
void sleep_count_step(dynamics *dynamics, float dt);

// Puts such an object to sleep.
void sleep_begin(dynamics *dynamics, awake_object *moving);

// Both reorder the awake objects. The second moves those before `first` to the end.
void sleep_swap(dynamics *dynamics, size_t a, size_t b);
void sleep_put_first(dynamics *dynamics, size_t first);

// Takes the object out of the simulation, if it is in it.
void sleep_remove(dynamics *dynamics, object_slot slot);
