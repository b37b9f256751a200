// Level directions as angles: 0 is -Z, and they grow counter-clockwise seen from above.
#pragma once

#include <math.h>

#include "collision/geometry/vec.h"

static inline vec3 heading_direction(float heading) {
    return (vec3){-sinf(heading), 0, -cosf(heading)};
}

static inline quat heading_rotation(float heading) {
    return (quat){0, sinf(heading / 2), 0, cosf(heading / 2)};
}

static inline float heading_of(vec3 direction) {
    return atan2f(-direction.x, -direction.z);
}

// The shorter turn from one heading to another.
static inline float heading_turn(float from, float to) {
    return remainderf(to - from, 2 * VEC_PI);
}
