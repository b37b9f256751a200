// Recognises, by their proportions alone, things whose size is much the same everywhere.
#pragma once

#include "scene/bake/surface_samples.h"

typedef enum { KNOWN_DOOR, KNOWN_STAIR, KNOWN_TABLE, KNOWN_FURNITURE, KNOWN_KINDS } known_kind;

// The height of the door, the step or the piece of furniture that a sample is on, if `up` is up; or
// 0.
float known_sizes_measure(const surface_samples *taken, const surface_sample *sample, vec3 up,
                          known_kind kind);
