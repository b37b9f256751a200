// Hands, tools and doors that press on loose objects.
//
// A user's step stops at a loose object and reports a blow. Here the blow becomes a ram: a body
// with an arm's mass that runs into the object as fast as the hand wants to go. The solver does the
// rest, so a light thing flies, a heavy one creeps, a tall one tips and a jammed one stays.
#pragma once

#include "world/dynamics/state.h"

// A hand's blow, from a step of `seconds`, presses on its object for that long.
void loose_strike(loose *bodies, const blow *struck, hand_side side, float seconds);

// Readies the rams on an object for a step.
void shove_aim(loose *bodies, awake_object *moving);

// Whether fingers have only just shoved the object. It would pass through them if it bounced back.
bool shove_is_fingered(const loose *bodies, const awake_object *moving);

// Gives a contact to the ram of the tool that it is with, if that one is pressing there.
bool shove_through(loose *bodies, awake_object *moving, object_slot tool, rigid_contact joint,
                   float dt);

// Adds a contact for each ram that has none yet, such as that of a finger.
void shove_at_points(loose *bodies, awake_object *moving, float bounce, float dt);
