// An object's `joint`: its keys, with their defaults and ranges.
#pragma once

#include "scene/description.h"
#include "scene/import/document.h"

// Fills the empty `joint`, which stays JOINT_NONE if `at` is absent. Or `joint` is an animation
// with its stops, and only gets `locked`, `value`, `speed`, `labels` and `collide`. The caller
// frees it whether or not the document fails.
void joint_read(json_field at, source_joint *joint);
