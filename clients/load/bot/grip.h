// Chooses how to take hold of an object of which only the bounds are known.
//
// The hand comes down from above with the object between thumb and fingers. Bounds say little of a
// hammer or a drill, so every try after the first differs in place and direction. They say nothing
// of where a handle is, so jointed objects and tools in sockets are taken from the front with a
// controller, which takes whatever is near.
#pragma once

#include "clients/load/bot/bot_view.h"
#include "clients/load/bot/rng.h"

typedef struct {
    pose wrist;      // Where to close the hand, in world space.
    float curl;      // How open the hand is on its way there.
    vec3 outward;    // The way from there to where the hand comes from.
    float clearance; // How far that way the fingertips are clear of the object.
    float height;    // Of `wrist` over the object's underside.
    bool controller;
} grip_plan;

// The middle of the object's bounds, in world space.
vec3 grip_middle(const known_object *object);

// The size of the bounds along a direction in world space.
float grip_extent(const known_object *object, vec3 direction);

// Whether a user can get a hand up or down to a point.
bool grip_within_height(vec3 point, const bot_view *view);

// What the planned hand closes around, in world space.
vec3 grip_hollow(const grip_plan *plan, hand_side side);

// Plans try number `attempt` (from 0) for a user whose eyes are at `eyes`.
grip_plan grip_choose(const known_object *object, hand_side side, vec3 eyes, unsigned attempt,
                      rng *rng);
