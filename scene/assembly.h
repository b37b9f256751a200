// Joins a description's objects into trees: finds what the names in it refer to, and gives each
// fastened part its socket.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

// Fails on a name that nothing has, and on parents that form a cycle. Where a glTF's extras
// say so, it only warns.
bool assembly_resolve(scene_description *description, failure *error);

// The id of the object with this name, or the number of the socket; or 0.
uint32_t assembly_find_object(const scene_description *description, const char *name);
uint32_t assembly_find_socket(const scene_description *description, const char *name);
