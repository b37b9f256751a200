// Finds the motion nearest to a wanted one that keeps in front of some planes.
#pragma once

#include "collision/geometry/vec.h"

// Allows a motion m with dot(normal, m) >= least. The normal is a unit vector.
typedef struct {
    vec3 normal;
    float least;
} plane;

// Exact, so a mover in a crease or a corner stands still rather than shuttling between its sides.
// Returns false when the planes allow no motion at all.
bool planes_solve(const plane *planes, int count, vec3 wanted, vec3 *motion);
