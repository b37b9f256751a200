// libFuzzer's mutations for the targets that read JSON. Changes to bytes alone would seldom get
// past the JSON library, which is not what is being tested, so most are made to the tree instead.
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "scene/import/gltf/glb.h"
#include "tests/fuzz/engine.h"
#include "tests/fuzz/json_mutation.h"
#include "tests/fuzz/parts.h"

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

// An input, around the JSON of its first file.
typedef struct {
    json_t *root; // NULL if it has none.
    bool glb;
    byte_span binary; // A GLB's second chunk.
    byte_span others; // The files after the first, with the separator before them.
} json_input;

static json_input open_input(const uint8_t *bytes, size_t size) {
    byte_span rest = {bytes, size, NULL}, file, json;
    json_input input = {0};
    failure ignored;
    if (!parts_next(&rest, &file) || !glb_split("", file, &json, &input.binary, &ignored))
        return input;
    input.glb = json.bytes != file.bytes;
    input.others = (byte_span){bytes + file.size, size - file.size, NULL};
    input.root = json_loadb((const char *)json.bytes, json.size, JSON_ALLOW_NUL, NULL);
    return input;
}

static void put_word(byte_buffer *out, size_t number) {
    buffer_append(out, &(uint32_t){htole32((uint32_t)number)}, sizeof(uint32_t));
}

static void put_chunk(byte_buffer *out, const char *type, const void *bytes, size_t size) {
    put_word(out, size);
    buffer_append(out, type, 4);
    buffer_append(out, bytes, size);
}

// Puts the input together again in `out`. Returns its size, or 0 if it does not fit.
static size_t close_input(const json_input *input, uint8_t *out, size_t capacity) {
    char *json = json_dumps(input->root, JSON_COMPACT | JSON_REAL_PRECISION(10));
    if (!json)
        return 0;
    byte_buffer whole = {0};
    if (input->glb) {
        buffer_append(&whole, "glTF", 4);
        put_word(&whole, 2);
        put_word(&whole, GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + strlen(json) + CHUNK_HEADER_BYTES +
                             input->binary.size);
        put_chunk(&whole, "JSON", json, strlen(json));
        put_chunk(&whole, "BIN", input->binary.bytes, input->binary.size);
    } else {
        buffer_append(&whole, json, strlen(json));
    }
    buffer_append(&whole, input->others.bytes, input->others.size);
    size_t size = whole.failed || whole.size > capacity ? 0 : whole.size;
    if (size > 0)
        memcpy(out, whole.bytes, size);
    buffer_free(&whole);
    free(json);
    return size;
}

// Changes bytes in place, so that no length or offset before them is made wrong.
static void mutate_within(uint8_t *bytes, byte_span part) {
    LLVMFuzzerMutate(bytes + (part.bytes - bytes), part.size, part.size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    random_source random = {seed};
    uint32_t choice = random_bits(&random) % 8;
    json_input input = choice > 0 ? open_input(bytes, size) : (json_input){0};
    byte_span data = input.binary.size > 0 ? input.binary : input.others;
    size_t new_size = 0;
    if (choice < 3 && data.size > 0) {
        mutate_within(bytes, data);
        new_size = size;
    } else if (input.root) {
        json_mutation_change(input.root, &random);
        new_size = close_input(&input, bytes, capacity);
    }
    json_decref(input.root);
    return new_size > 0 ? new_size : LLVMFuzzerMutate(bytes, size, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t capacity, unsigned seed) {
    json_input input = open_input(bytes, size), donor = open_input(other, other_size);
    size_t new_size = 0;
    if (input.root && donor.root) {
        json_mutation_copy(input.root, donor.root, &(random_source){seed});
        new_size = close_input(&input, out, capacity);
    }
    json_decref(input.root);
    json_decref(donor.root);
    return new_size;
}
