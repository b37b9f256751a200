// A stream is a run of blocks and a tail. A block holds, for each byte of the element in turn, that
// byte's deltas in groups of 16. The tail has the element that the first deltas start from, and for
// each channel of four bytes how its deltas apply.
#include "scene/import/gltf/vertex_codec.h"

#include <stdint.h>
#include <string.h>

#include "scene/import/gltf/glb.h"

enum { GROUP = 16, CHANNEL = 4, BLOCK_BYTES = 8192, BLOCK_ELEMENTS = 256, LEAST_TAIL = 24 };
enum { CONTROL_NARROW, CONTROL_WIDE, CONTROL_ZEROS, CONTROL_LITERAL };
enum { MODE_BYTES, MODE_SHORTS, MODE_XOR };

// NULL if there are not that many left.
static const unsigned char *take(byte_span *rest, size_t size) {
    if (size > rest->size)
        return NULL;
    rest->bytes += size;
    rest->size -= size;
    return rest->bytes - size;
}

static unsigned two_bits(const unsigned char *bytes, size_t index) {
    return bytes[index / 4] >> (index % 4 * 2) & 3;
}

// Under 8 bits, the highest value stands for a whole byte that follows the group.
static bool read_group(byte_span *rest, unsigned bits, unsigned char deltas[GROUP]) {
    const unsigned char *packed = take(rest, bits * GROUP / 8);
    if (!packed)
        return false;
    unsigned highest = (1U << bits) - 1;
    for (unsigned i = 0; bits > 0 && i < GROUP; i++) {
        unsigned at = i * bits, shift = bits == 1 ? at % 8 : 8 - bits - at % 8;
        deltas[i] = (unsigned char)(packed[at / 8] >> shift & highest);
        if (bits == 8 || deltas[i] != highest)
            continue;
        const unsigned char *whole = take(rest, 1);
        if (!whole)
            return false;
        deltas[i] = *whole;
    }
    return true;
}

// Those of one byte of a block's elements. `deltas` starts as zeros.
static bool read_deltas(byte_span *rest, unsigned control, size_t count, unsigned char *deltas) {
    static const unsigned widths[][4] = {
        [CONTROL_NARROW] = {0, 1, 2, 4}, [CONTROL_WIDE] = {1, 2, 4, 8}};
    if (control == CONTROL_ZEROS)
        return true;
    size_t groups = (count + GROUP - 1) / GROUP;
    const unsigned char *head = take(rest, control == CONTROL_LITERAL ? count : (groups + 3) / 4);
    if (!head)
        return false;
    if (control == CONTROL_LITERAL)
        return memcpy(deltas, head, count);
    for (size_t i = 0; i < groups; i++)
        if (!read_group(rest, widths[control][two_bits(head, i)], deltas + i * GROUP))
            return false;
    return true;
}

static uint32_t apply_delta(uint32_t before, uint32_t delta, unsigned mode) {
    if (mode > MODE_SHORTS) {
        unsigned turn = mode >> 4;
        return before ^ (delta >> turn | delta << (-turn & 31));
    }
    unsigned bits = mode == MODE_BYTES ? 8 : 16;
    uint32_t mask = (1U << bits) - 1, after = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        after |= (((before >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
    }
    return after;
}

typedef struct {
    size_t count, stride;
    const unsigned char *modes, *before; // `before` is the element before the block's first.
    unsigned char *elements;
} element_block;

static bool read_block(byte_span *rest, element_block block) {
    const unsigned char *controls = take(rest, block.stride / CHANNEL);
    for (size_t first = 0; controls && first < block.stride; first += CHANNEL) {
        unsigned char deltas[CHANNEL][BLOCK_ELEMENTS] = {0};
        for (size_t k = 0; k < CHANNEL; k++)
            if (!read_deltas(rest, two_bits(controls, first + k), block.count, deltas[k]))
                return false;
        uint32_t value = glb_number(block.before + first, CHANNEL);
        for (size_t i = 0; i < block.count; i++) {
            const unsigned char delta[] = {deltas[0][i], deltas[1][i], deltas[2][i], deltas[3][i]};
            value = apply_delta(value, glb_number(delta, CHANNEL), block.modes[first / CHANNEL]);
            for (size_t k = 0; k < CHANNEL; k++)
                block.elements[i * block.stride + first + k] = (unsigned char)(value >> 8 * k);
        }
    }
    return controls;
}

bool vertex_codec_decode(byte_span packed, size_t count, size_t stride, unsigned char *result) {
    size_t channels = stride / CHANNEL;
    size_t tail = stride + channels < LEAST_TAIL ? LEAST_TAIL : stride + channels;
    if (packed.size <= tail)
        return false;
    element_block block = {.stride = stride, .modes = packed.bytes + packed.size - channels};
    block.before = block.modes - stride;
    for (size_t i = 0; i < channels; i++)
        if (block.modes[i] > MODE_SHORTS && (block.modes[i] & 15) != MODE_XOR)
            return false;
    byte_span rest = {packed.bytes + 1, packed.size - 1 - tail, NULL};
    size_t most = BLOCK_BYTES / stride / GROUP * GROUP;
    most = most < BLOCK_ELEMENTS ? most : BLOCK_ELEMENTS;
    for (size_t done = 0; done < count; done += block.count) {
        block.count = count - done < most ? count - done : most;
        block.elements = result + done * stride;
        if (!read_block(&rest, block))
            return false;
        block.before = block.elements + (block.count - 1) * stride;
    }
    return rest.size == 0;
}
