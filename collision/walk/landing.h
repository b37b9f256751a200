// Where a body can be put with no sweep: at a spawn, or at the end of a teleport.
#pragma once

#include "collision/walk/body.h"

// Where the eyes are until the first input tells.
#define ASSUMED_EYE_HEIGHT 1.6F

// Moves a point onto the floor near it, which may be a hatch.
bool landing_find(const collision_world *collision, vec3 *feet);

bool landing_fits(const collision_world *collision, vec3 feet, float height);

// Moves a point on the floor just clear of the walls that a body there would be in, if it can. The
// user aimed at it from `eyes`.
bool landing_clear(const collision_world *collision, vec3 *feet, float height, vec3 eyes);

// A spawn is baked on the static floor. This is on top of any deck that is there now, or beside a
// user or a machine that has taken its place.
spawn_point landing_at_spawn(const collision_world *collision, uint32_t index);
