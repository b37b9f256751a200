// Gives objects, sockets and zones names of their own, which the nodes of a glTF need not have.
#pragma once

#include "scene/description.h"

// The first to have a name keeps it, and the others get "-2", "-3" and so on after it. One with no
// name is called by its kind and its place, such as "object-7". False when out of memory.
bool names_settle_objects(scene_description *description);
bool names_settle_sockets(scene_description *description);
bool names_settle_zones(scene_description *description);
