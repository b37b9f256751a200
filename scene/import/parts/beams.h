// Beams of light, which artists model as faint glowing meshes. Were they solid, they would fill
// the rooms that they light.
#pragma once

#include "scene/import/model.h"

// Gives the collider "none" to each part of a file that is such a beam and has no collider of its
// own, and says so in the file's warnings. Returns false when out of memory.
bool beams_make_passable(model *file);
