// Chooses how to take hold of an object of which only the bounds are known.
//
// The hand comes down from above with the object between thumb and fingers. Bounds say little of a
// hammer or a drill, so every try after the first differs in place and direction.
#pragma once

#include "clients/load/user/dice.h"
#include "clients/load/user/sight.h"

typedef struct {
    pose wrist;      // Where to close the hand, in world space.
    float curl;      // How open the hand is on its way there.
    float clearance; // How far above `wrist` the fingertips are clear of the object.
    float height;    // Of `wrist` over the object's underside.
} grip_plan;

// The middle of the object's bounds, in world space.
vec3 grip_middle(const sight_object *object);

// Plans try number `attempt` (from 0) for a user who faces `heading`.
grip_plan grip_choose(const sight_object *object, hand_side side, float heading, unsigned attempt,
                      dice *chance);
