// A jointed object's geometry, from what `welcome` tells of it: its joint and its bounds.
#pragma once

#include "clients/load/bot/bot_view.h"

// How the object, and all that rides on it, moves in world space as its value changes by `change`.
pose mechanism_motion(const known_object *object, float change);

// The metres that a point on it goes for a radian, or for a metre.
float mechanism_lever(const known_object *object, vec3 point);

// The stop that is farther from its value.
float mechanism_far_stop(const known_object *object);

// In world space. `outward` points from the object to where a hand comes from.
typedef struct {
    vec3 point, outward;
} mechanism_handle;

// A place on its bounds to move it by, on the side that faces `eyes`: near a door's free edge, on
// a wheel's rim, or in the middle of a drawer's end.
mechanism_handle mechanism_find_handle(const known_object *object, vec3 eyes);

// The way from its bounds to `point`, once its value has changed by `change`. Zero inside them.
vec3 mechanism_gap(const known_object *object, float change, vec3 point);
