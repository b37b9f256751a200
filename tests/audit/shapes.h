// Simple shapes to throw, and a room to throw them in.
#pragma once

#include "tests/audit/throw_harness.h"
#include "tests/support/scene_builder.h"

// A ball about the origin.
void wares_ball(list *mesh, float radius);

// Fills the sketch with objects, in a row along X from `first`: a brick, a die, a ball, a rod, a
// cup, a card of no thickness, a crate and a marble.
void wares_add_all(sketch *plan, vec3 first);

// A closed room 6 m square and 3 m high around the origin, whose walls, shelf and screen have no
// thickness, with a thin pole in it.
sketch wares_room(void);

// Adds an open bin around the origin: its floor is at `height`, and it is `half` wide each way.
void wares_bin(list *mesh, float height, float half, float depth);

// Takes over the sketch.
yard *wares_yard(sketch plan);

// Adds the sketch's objects to a description, and frees the sketch.
void wares_furnish(scene_description *description, sketch plan);
