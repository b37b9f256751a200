// Disjoint sets of numbers. `leaders` has an entry for each, which starts as the number itself.
#pragma once

#include <stdint.h>

// The number that stands for the whole set.
static inline uint32_t sets_leader(uint32_t *leaders, uint32_t member) {
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

static inline void sets_join(uint32_t *leaders, uint32_t a, uint32_t b) {
    uint32_t leader = sets_leader(leaders, b);
    leaders[sets_leader(leaders, a)] = leader;
}
