#include "tests/audit/point_set.h"

#include <math.h>

#include "tests/audit/must.h"

// Never zero, which marks an empty slot.
static uint64_t key_of(const point_set *set, vec3 point) {
    const float steps[3] = {point.x / set->spacing, point.y / set->rise, point.z / set->spacing};
    uint64_t key = 1;
    for (int axis = 0; axis < 3; axis++)
        key = key << 21 | ((uint64_t)lroundf(steps[axis]) & 0x1FFFFF);
    return key;
}

static uint64_t *slot_of(const point_set *set, uint64_t key) {
    size_t index = (key * 0x9E3779B97F4A7C15ULL >> 32) & (set->size - 1);
    while (set->keys[index] && set->keys[index] != key)
        index = (index + 1) & (set->size - 1);
    return &set->keys[index];
}

static void grow(point_set *set) {
    point_set old = *set;
    set->size = old.size ? 2 * old.size : 256;
    set->keys = must(calloc(set->size, sizeof *set->keys));
    for (size_t i = 0; i < old.size; i++)
        if (old.keys[i])
            *slot_of(set, old.keys[i]) = old.keys[i];
    free(old.keys);
}

bool point_set_has(const point_set *set, vec3 point) {
    return set->size > 0 && *slot_of(set, key_of(set, point));
}

bool point_set_add(point_set *set, vec3 point) {
    if (2 * set->count >= set->size)
        grow(set);
    uint64_t key = key_of(set, point);
    uint64_t *slot = slot_of(set, key);
    bool added = !*slot;
    *slot = key;
    set->count += added;
    return added;
}

void point_set_free(point_set *set) {
    free(set->keys);
}
