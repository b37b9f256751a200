#include "tests/support/random.h"

uint32_t random_bits(random_source *source) {
    source->state = source->state * 6364136223846793005ULL + 1442695040888963407ULL;
    uint64_t mixed = source->state ^ (source->state >> 29);
    return (uint32_t)((mixed * 0xBF58476D1CE4E5B9ULL) >> 32);
}

float random_between(random_source *source, float low, float high) {
    return low + (high - low) * (float)(random_bits(source) >> 8) / (float)(1 << 24);
}

vec3 random_point(random_source *source, float extent) {
    float x = random_between(source, -extent, extent);
    float y = random_between(source, -extent, extent);
    return (vec3){x, y, random_between(source, -extent, extent)};
}

vec3 random_direction(random_source *source) {
    for (;;) {
        vec3 point = random_point(source, 1);
        if (vec_length(point) > 0.1F && vec_length(point) <= 1)
            return vec_unit(point, point);
    }
}

quat random_rotation(random_source *source) {
    vec3 axis = random_direction(source);
    return quat_about(axis, random_between(source, -VEC_PI, VEC_PI));
}
