// Moves the awake objects to where the solver would have them, as far as nothing is crossed.
//
// All move at once, so that things that fall or fly together do not block one another. Each has a
// goal, which is changed until its way there is clear of the scene, of hands, and of the ways of
// all others: first by small shifts, then by halting early, and at last by staying where it is.
#pragma once

#include "world/dynamics/state.h"

// For the objects that are in this step. Their bodies are told where they really got to.
void advance_all(dynamics *dynamics, float dt);
