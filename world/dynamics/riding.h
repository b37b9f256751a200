// Things that lie on a hand, or on what it moves: on a tray, in a drawer, on a hatch.
//
// One that touches nothing else is that carrier's passenger (collision/object/riders.h). It is
// moved with the carrier, exactly, and simulated as if the carrier stood still: it slides when that
// tilts, and is spared the hand's tremble and its ordinary starts and stops. Only a jolt is passed
// on.
#pragma once

#include "world/dynamics/state.h"

// Settles, from this step's contacts, which of the awake objects are whose passengers.
void ride_sort(loose *bodies);

// Brings the passengers to where the object has gone since this was last called.
void ride_along(loose *bodies, object_slot slot);

// Wakes the passengers, which go on at the carrier's velocity.
void ride_end(loose *bodies, carrier_ref carrier);

// Makes the object a passenger of `carrier`, or (0) of nothing.
void ride_on(loose *bodies, object_slot slot, carrier_ref carrier);

// Follows the hand that the object has been laid on in a user's step, if it has.
void ride_adopt(loose *bodies, object_slot slot);

// Notes that a passenger has fallen asleep.
void ride_settled(loose *bodies, object_slot slot);

// Stops following this hand; or (NULL) those that nothing has touched for a while.
void ride_forget_hands(loose *bodies, const hand *gone);

// How the surface of `other`, an object or a hand, moves at `point`, for an object that it does not
// carry.
vec3 ride_drift(const loose *bodies, object_slot slot, carrier_ref other, vec3 point);

// A hand whose velocity is `effort` has moved the object in a step of `seconds`. What lies on it
// comes along, and what has lost its support wakes.
void loose_follow(loose *bodies, object_slot slot, vec3 effort, float seconds);

// The same for what lies on the hand itself, which is this carrier and has brought its passengers.
void loose_follow_hand(loose *bodies, carrier_ref carrier, vec3 effort, float seconds);

// Returns a hand, as a carrier, whose passengers have changed or settled since it was last
// returned; or 0.
carrier_ref loose_next_changed_hand(loose *bodies);
