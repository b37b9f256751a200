// Gives objects, sockets and zones names of their own, which the nodes of a glTF need not have, and
// makes the names in each copy of a file refer to that copy.
#pragma once

#include "scene/import/annotations.h"

// `files` has one item for each entry of `world`. Returns false when out of memory.
bool names_settle(scene_description *description, const placed_file *files, list *warnings);
