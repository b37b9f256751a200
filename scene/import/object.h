// An object's keys, whether in a manifest or in a glTF's extras, with their defaults and ranges.
#pragma once

#include "scene/description.h"
#include "scene/import/document.h"

#define OBJECT_KEYS                                                                                \
    "mass", "push", "joint", "present", "parent", "requires", "locked", "climb", "tool",           \
        "ratchet", "mate", "friction", "bounce"

// Reads all but the name and the placing, into an object that is otherwise empty. The caller frees
// it whether or not the document fails.
void object_read(json_field entry, source_object *object);
