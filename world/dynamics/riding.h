// Things that lie on a hand, or on what it or a machine moves: on a tray, in a drawer, on a lift.
//
// One that touches nothing else is that carrier's rider (collision/object/riders.h). It is moved
// with the carrier, exactly, and simulated as if the carrier stood still: it slides when that
// tilts, and is spared the hand's tremble and its ordinary starts and stops. Only a jolt is passed
// on.
#pragma once

#include "collision/geometry/motion.h"
#include "world/dynamics/state.h"

// Settles, from this step's contacts, which of the awake objects are whose riders.
void riding_find_carriers(dynamics *dynamics);

// Brings the riders to where the object has gone since this was last called.
void riding_bring(dynamics *dynamics, object_slot slot);

// Wakes the riders, which go on at the carrier's velocity.
void riding_end(dynamics *dynamics, carrier_ref carrier);

// Makes the object a rider of `carrier`, or (0) of nothing.
void riding_set_carrier(dynamics *dynamics, object_slot slot, carrier_ref carrier);

// Follows the hand that the object has been laid on in a user's step, if it has.
void riding_adopt(dynamics *dynamics, object_slot slot);

// Notes that a rider has fallen asleep.
void riding_settled(dynamics *dynamics, object_slot slot);

// Stops following this hand; or (NULL) those that nothing has touched for a while.
void riding_forget_hands(dynamics *dynamics, const hand *gone);

// How the surface of `other`, an object or a hand, moves at `point`, for an object that it does not
// carry.
vec3 riding_drift(const dynamics *dynamics, object_slot slot, carrier_ref other, vec3 point);

// A hand whose velocity is `effort` has moved the object in a step of `seconds`. What lies on it
// comes along, and what has lost its support wakes.
void riding_follow(dynamics *dynamics, object_slot slot, vec3 effort, float seconds);

// The same for what lies on the hand itself, which is this carrier and has brought its riders.
void riding_follow_hand(dynamics *dynamics, carrier_ref carrier, vec3 effort, float seconds);

// Machines bring their riders themselves (collision/machine/stroke.h). These are told of each loose
// object as a stroke_listener is; then of each joint that has moved, in `seconds` or (0) at once;
// and then that all have.
void riding_carried(dynamics *dynamics, object_slot slot, const motion *by);
void riding_driven(dynamics *dynamics, object_slot slot, float seconds);
void riding_end_carrying(dynamics *dynamics);

// Returns a hand, as a carrier, whose riders have changed or settled since it was last returned; or
// 0.
carrier_ref riding_next_changed_hand(dynamics *dynamics);
