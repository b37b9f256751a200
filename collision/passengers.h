// Loose objects that lie on one which a hand moves: on a tray, or in a drawer.
//
// The room decides who is a passenger, and moves them after each step of the hand. That step only
// has to leave them room: the carrier passes through its passengers where they still are, and is
// stopped by whatever would stop one of them on its way.
#pragma once

#include "collision/cargo.h"

// Makes the object a passenger of `carrier`, or (0) of nothing.
void passengers_seat(surroundings all, uint32_t object, uint32_t carrier);

// The carrier's next passenger after the id `after`, or 0.
uint32_t passengers_next(surroundings all, uint32_t carrier, uint32_t after);

// Takes the carrier's passengers out of `near`.
void passengers_remove(vicinity *near, uint32_t carrier);

// What is within `margin` of a passenger at `at`, but for its carrier and its fellows.
void passengers_vicinity(vicinity *near, surroundings all, uint32_t passenger, pose at,
                         float margin);

// As cargo_sweep, for the passengers of a carrier that moves from one pose to another. They lie as
// they did with the carrier at `laden`. Parts are in the carrier's frame; `listen` may be NULL.
bool passengers_sweep(surroundings all, uint32_t carrier, pose laden, pose from, pose to,
                      cargo_listener *listen, void *context);
