// Disjoint sets of numbers. `parents` has an entry for each, which starts as the number itself.
#pragma once

#include <stdint.h>

// The number that stands for the whole set.
static inline uint32_t union_find_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
    uint32_t root = union_find_root(parents, b);
    parents[union_find_root(parents, a)] = root;
}
