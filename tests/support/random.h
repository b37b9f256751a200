// Seeded random numbers, the same on every machine.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"

typedef struct {
    uint64_t state; // The seed; any value.
} random_source;

uint32_t random_bits(random_source *source);
float random_between(random_source *source, float low, float high);

static inline bool random_one_in(random_source *source, uint32_t odds) {
    return random_bits(source) % odds == 0;
}

// A point in the cube from -extent to extent.
vec3 random_point(random_source *source, float extent);
vec3 random_direction(random_source *source);
quat random_rotation(random_source *source);
