// Warns of parts that cannot work as they are described. These change nothing.
#pragma once

#include "scene/description.h"

// For a description that assembly_resolve has been through. Returns false when out of memory.
bool assembly_warnings_add(scene_description *description);
