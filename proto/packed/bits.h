// Runs of bits, least significant first, and the codes that the packed protocol writes in them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"
#include "collision/geometry/vec.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as they are");

// Writes into space that was reserved beforehand, so it need not check as it goes.
typedef struct {
    byte_buffer *out;
    uint8_t *at; // NULL if there was no memory.
    uint64_t waiting;
    unsigned count;
} bit_writer;

// The caller promises to write at most `most` bytes.
static inline bit_writer bits_begin(byte_buffer *out, size_t most) {
    uint8_t *start = buffer_extend(out, most + sizeof(uint64_t));
    return (bit_writer){.out = out, .at = start};
}

// `value` has at most `width` bits, which is at most 32.
static inline void bits_put(bit_writer *to, uint32_t value, unsigned width) {
    to->waiting |= (uint64_t)value << to->count;
    to->count += width;
    if (to->at) {
        memcpy(to->at, &to->waiting, sizeof to->waiting);
        to->at += to->count / 8;
    }
    to->waiting >>= to->count & ~7U;
    to->count &= 7;
}

// Fills the last byte with zeros.
static inline void bits_end(bit_writer *to) {
    if (to->at)
        to->out->size = (size_t)(to->at - to->out->bytes) + (to->count > 0);
}

// Exponential Golomb of order `k`.
static inline void bits_put_whole(bit_writer *to, uint32_t number, unsigned k) {
    uint64_t shifted = (uint64_t)number + (1U << k);
    unsigned top = 63 - (unsigned)__builtin_clzll(shifted);
    unsigned zeros = top - k;
    uint32_t rest = (uint32_t)(shifted - (1ULL << top));
    if (zeros + 1 + top <= 32) {
        bits_put(to, (2 * rest + 1) << zeros, zeros + 1 + top);
        return;
    }
    bits_put(to, 0, zeros);
    bits_put(to, 1, 1);
    bits_put(to, rest, top);
}

// 0, -1, 1, -2, 2 and so on become 0, 1, 2, 3, 4.
static inline void bits_put_signed(bit_writer *to, int32_t number, unsigned k) {
    bits_put_whole(to, (uint32_t)number << 1 ^ -(uint32_t)(number < 0), k);
}

// Two's complement.
static inline void bits_put_fixed(bit_writer *to, int32_t number, unsigned width) {
    bits_put(to, (uint32_t)number & ((1U << width) - 1), width);
}

// Seven bits at a time, each with an eighth that says whether more follow.
static inline void bits_put_count(bit_writer *to, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        bits_put(to, (uint32_t)(number & 0x7F) | 0x80, 8);
    bits_put(to, (uint32_t)number, 8);
}

// Floats or doubles.
static inline void bits_put_words(bit_writer *to, const void *value, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)value + at, sizeof word);
        bits_put(to, word, 32);
    }
}

static inline void bits_put_point(bit_writer *to, vec3 point) {
    bits_put_words(to, (float[]){point.x, point.y, point.z}, sizeof(float[3]));
}

// The nearest whole number, within ±`most`.
static inline int32_t bits_round(float value, float most) {
    return (int32_t)(clamp_f(value, -most, most) + __builtin_copysignf(0.5F, value));
}

// Reads zeros past the end, so a caller reads on and asks bits_overran once.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t at; // In bits.
} bit_reader;

static inline bool bits_overran(const bit_reader *from) {
    return from->at > 8 * from->size;
}

// Marks a code that no writer makes.
static inline void bits_refuse(bit_reader *from) {
    from->at = 8 * from->size + 1;
}

enum { BITS_PEEKED = 57 };

// At least the next BITS_PEEKED. It calls nothing, so that its callers' values stay in registers.
static inline uint64_t bits_peek(const bit_reader *from) {
    size_t byte = from->at / 8;
    uint64_t word = 0;
    if (__builtin_expect(byte + sizeof word <= from->size, true))
        memcpy(&word, from->bytes + byte, sizeof word);
    else
        for (size_t end = from->size; end > byte; end--)
            word = word << 8 | from->bytes[end - 1];
    return word >> from->at % 8;
}

static inline uint32_t bits_get(bit_reader *from, unsigned width) {
    uint64_t word = bits_peek(from);
    from->at += width;
    return (uint32_t)(word & ((1ULL << width) - 1));
}

static inline void bits_align(bit_reader *from) {
    from->at = (from->at + 7) & ~(size_t)7;
}

static inline uint32_t bits_get_whole(bit_reader *from, unsigned k) {
    uint64_t word = bits_peek(from);
    unsigned zeros = (unsigned)__builtin_ctzll(word | 1ULL << 40);
    unsigned top = zeros + k;
    if (top > 32) {
        bits_refuse(from);
        return 0;
    }
    from->at += zeros + 1;
    word = zeros + 1 + top <= BITS_PEEKED ? word >> (zeros + 1) : bits_peek(from);
    from->at += top;
    return (uint32_t)((1ULL << top) + (word & ((1ULL << top) - 1)) - (1U << k));
}

static inline int32_t bits_get_signed(bit_reader *from, unsigned k) {
    uint32_t folded = bits_get_whole(from, k);
    return (int32_t)(folded >> 1 ^ -(folded & 1));
}

static inline int32_t bits_get_fixed(bit_reader *from, unsigned width) {
    uint32_t sign = 1U << (width - 1);
    return (int32_t)((bits_get(from, width) ^ sign) - sign);
}

static inline uint64_t bits_get_count(bit_reader *from, uint64_t most) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint32_t byte = bits_get(from, 8);
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80 && number <= most)
            return number;
    }
    bits_refuse(from);
    return 0;
}

static inline void bits_get_words(bit_reader *from, void *value, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = bits_get(from, 32);
        memcpy((uint8_t *)value + at, &word, sizeof word);
    }
}
