// Conditions, as an object's `requires` lists them.
#pragma once

#include "scene/description.h"
#include "scene/import/document.h"

enum { CONDITION_MAX_COUNT = 256 };

// Reads a list of them, or a single one, into the empty `conditions`. Their names are not looked
// up.
void condition_read_all(json_field at, list *conditions);
