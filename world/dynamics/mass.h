// The mass of a loose object with all of its parts, and how it is spread.
#pragma once

#include "collision/geometry/assembly.h"
#include "world/dynamics/rigid_body.h"

// In kilograms: for each part as the file gives it, or else guessed from its size.
float mass_of(const collision_world *collision, object_slot slot);

mass_spread mass_spread_of(const collision_world *collision, object_slot slot);
