// Hands, tools and doors that press on loose objects.
//
// A user's step stops at a loose object and reports a push. Here that becomes a pusher: a body with
// an arm's mass that runs into the object as fast as the hand wants to go. The solver does the
// rest, so a light thing flies, a heavy one creeps, a tall one tips and a jammed one stays.
#pragma once

#include "world/dynamics/state.h"

// A hand's push, from a step of `seconds`, presses on its object for that long.
void pushing_add(dynamics *dynamics, const push *given, hand_side side, float seconds);

// Readies the pushers on an object for a step.
void pushing_aim(dynamics *dynamics, awake_object *moving);

// Whether fingers have only just pushed the object. It would pass through them if it bounced back.
bool pushing_by_fingers(const dynamics *dynamics, const awake_object *moving);

// Gives a contact to the pusher of the tool that it is with, if that one is pressing there.
bool pushing_through_tool(dynamics *dynamics, awake_object *moving, object_slot tool,
                          rigid_contact contact);

// Adds a contact for each pusher that has none yet, such as that of a finger.
void pushing_at_points(dynamics *dynamics, awake_object *moving, float bounce);
