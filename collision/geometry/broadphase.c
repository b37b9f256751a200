#include "collision/geometry/broadphase.h"

// Beyond any scene, and small enough to leave a float its millimetres.
#define FARTHEST 16384.0F
#define ROUNDING 0.01F

static uint32_t strip_of(float coordinate) {
    return (uint32_t)(clamp_f(coordinate, -FARTHEST, FARTHEST) + FARTHEST);
}

static uint32_t last_strip(uint32_t first, float coordinate) {
    uint32_t last = strip_of(coordinate);
    return last - first < STRIP_COUNT ? last : first + STRIP_COUNT - 1;
}

broadphase_span broadphase_span_of(vec3 centre, float radius) {
    radius += ROUNDING;
    uint32_t x = strip_of(centre.x - radius);
    uint32_t z = strip_of(centre.z - radius);
    return (broadphase_span){x, last_strip(x, centre.x + radius), z,
                             last_strip(z, centre.z + radius)};
}

static void mark(uint64_t *strips, uint32_t first, uint32_t last, uint64_t bit, bool set) {
    for (uint32_t i = first; i <= last; i++)
        strips[i % STRIP_COUNT] = (strips[i % STRIP_COUNT] & ~bit) | (set ? bit : 0);
}

void broadphase_move(broadphase_group *groups, uint32_t index, broadphase_span from,
                     broadphase_span to) {
    broadphase_group *group = &groups[index / BROADPHASE_GROUP];
    uint64_t bit = 1ULL << index % BROADPHASE_GROUP;
    mark(group->along_x, from.first_x, from.last_x, bit, false);
    mark(group->along_z, from.first_z, from.last_z, bit, false);
    mark(group->along_x, to.first_x, to.last_x, bit, true);
    mark(group->along_z, to.first_z, to.last_z, bit, true);
}

static uint64_t in_any(const uint64_t *strips, uint32_t first, uint32_t last) {
    uint64_t found = 0;
    for (uint32_t i = first; i <= last; i++)
        found |= strips[i % STRIP_COUNT];
    return found;
}

uint64_t broadphase_find(const broadphase_group *group, broadphase_span span) {
    uint64_t found = in_any(group->along_x, span.first_x, span.last_x);
    return found ? found & in_any(group->along_z, span.first_z, span.last_z) : 0;
}
