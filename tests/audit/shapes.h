// Simple shapes to throw, and a room to throw them in.
#pragma once

#include "tests/audit/throw_harness.h"
#include "tests/support/scene_builder.h"

// A ball about the origin.
void shapes_ball(list *mesh, float radius);

// Fills the scene builder with objects, in a row along X from `first`: a brick, a die, a ball, a
// rod, a cup, a card of no thickness, a crate and a marble.
void shapes_add_all(scene_builder *builder, vec3 first);

// A closed room 6 m square and 3 m high around the origin, whose walls, shelf and screen have no
// thickness, with a thin pole in it.
scene_builder shapes_room(void);

// Adds an open bin around the origin: its floor is at `height`, and it is `half` wide each way.
void shapes_bin(list *mesh, float height, float half, float depth);

// Takes over the scene builder.
throw_harness *shapes_harness(scene_builder builder);

// Adds the scene builder's objects to a description, and frees the scene builder.
void shapes_add_to(scene_description *description, scene_builder builder);
