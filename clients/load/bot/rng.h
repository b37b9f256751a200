// Seeded chance for simulated users: SplitMix64, so that neighbouring seeds are unrelated.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state; // The seed; any value.
} rng;

static inline uint64_t rng_bits(rng *rng) {
    uint64_t bits = rng->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline float rng_between(rng *rng, float low, float high) {
    return low + (high - low) * (float)(rng_bits(rng) >> 40) * 0x1p-24F;
}

// From -extent to extent.
static inline float rng_spread(rng *rng, float extent) {
    return rng_between(rng, -extent, extent);
}

static inline bool rng_chance(rng *rng, float probability) {
    return rng_between(rng, 0, 1) < probability;
}
