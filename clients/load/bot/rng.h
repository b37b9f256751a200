// Seeded chance for simulated users: SplitMix64, so that neighbouring seeds are unrelated.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state; // The seed; any value.
} dice;

static inline uint64_t dice_bits(dice *chance) {
    uint64_t bits = chance->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline float dice_between(dice *chance, float low, float high) {
    return low + (high - low) * (float)(dice_bits(chance) >> 40) * 0x1p-24F;
}

// From -extent to extent.
static inline float dice_spread(dice *chance, float extent) {
    return dice_between(chance, -extent, extent);
}

static inline bool dice_odds(dice *chance, float probability) {
    return dice_between(chance, 0, 1) < probability;
}
