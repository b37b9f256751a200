#include "proto/plain/writer.h"

#include <endian.h>
#include <math.h>
#include <msgpack.h>
#include <string.h>

#include "base/utf8.h"

enum { FIXMAP = 0x80, FIXMAP_MOST = 15, MAP16 = 0xde, FLOAT32 = 0xca, FLOAT64 = 0xcb };

// Below this, neighbouring 32-bit floats are 0.06 mm apart at most.
#define FLOAT32_RANGE 1024.0

#define PACKER(out) (&(msgpack_packer){.data = (out), .callback = buffer_append_packed})

map_writer writer_map(byte_buffer *out) {
    map_writer map = {.out = out, .header = out->size};
    msgpack_pack_map(PACKER(out), 0);
    return map;
}

map_writer writer_message(byte_buffer *out, const char *type) {
    map_writer map = writer_map(out);
    writer_text(&map, "type", type);
    return map;
}

map_writer writer_entries(byte_buffer *out) {
    return (map_writer){.out = out, .header = SIZE_MAX};
}

// The count no longer fits the first byte, so the entries move up to make space for it.
__attribute__((cold, noinline)) static void write_long_count(const map_writer *map) {
    byte_buffer *out = map->out;
    uint16_t count = htobe16((uint16_t)map->count);
    if (out->bytes[map->header] != MAP16) {
        size_t written = out->size - map->header - 1;
        if (!buffer_extend(out, sizeof count))
            return;
        uint8_t *entries = out->bytes + map->header + 1;
        memmove(entries + sizeof count, entries, written);
        out->bytes[map->header] = MAP16;
    }
    memcpy(out->bytes + map->header + 1, &count, sizeof count);
}

static inline void count_entries(map_writer *map, uint32_t entries) {
    map->count += entries;
    if (map->header >= map->out->size)
        return;
    if (map->count <= FIXMAP_MOST)
        map->out->bytes[map->header] = (uint8_t)(FIXMAP | map->count);
    else
        write_long_count(map);
}

void writer_expect(map_writer *map, uint32_t entries) {
    count_entries(map, entries);
}

void writer_key(map_writer *map, const char *key) {
    count_entries(map, 1);
    msgpack_pack_str_with_body(PACKER(map->out), key, strlen(key));
}

map_writer writer_inner(map_writer *map, const char *key) {
    writer_key(map, key);
    return writer_map(map->out);
}

void writer_list(map_writer *map, const char *key, size_t count) {
    writer_key(map, key);
    writer_put_array(map->out, count);
}

void writer_put_array(byte_buffer *out, size_t count) {
    msgpack_pack_array(PACKER(out), count);
}

void writer_put_whole(byte_buffer *out, uint64_t number) {
    msgpack_pack_uint64(PACKER(out), number);
}

void writer_put_text(byte_buffer *out, const char *text) {
    // A file name need not be UTF-8, and a message may have been cut inside a character.
    msgpack_pack_str_with_body(PACKER(out), text, utf8_valid_length(text, strlen(text)));
}

void writer_text(map_writer *map, const char *key, const char *text) {
    if (!text)
        return;
    writer_key(map, key);
    writer_put_text(map->out, text);
}

void writer_id(map_writer *map, const char *key, uint32_t id) {
    if (id)
        writer_whole(map, key, id);
}

void writer_value(map_writer *map, const char *key, proto_value value) {
    if (value.size == 0)
        return;
    writer_key(map, key);
    buffer_append(map->out, value.bytes, value.size);
}

void writer_bytes(map_writer *map, const char *key, const void *bytes, size_t size) {
    writer_key(map, key);
    msgpack_pack_bin_with_body(PACKER(map->out), bytes, size);
}

void writer_whole(map_writer *map, const char *key, uint64_t number) {
    writer_key(map, key);
    writer_put_whole(map->out, number);
}

void writer_signed(map_writer *map, const char *key, int64_t number) {
    writer_key(map, key);
    msgpack_pack_int64(PACKER(map->out), number);
}

void writer_flag(map_writer *map, const char *key, bool flag) {
    writer_key(map, key);
    (flag ? msgpack_pack_true : msgpack_pack_false)(PACKER(map->out));
}

void writer_mark(map_writer *map, const char *key, bool flag) {
    if (flag)
        writer_flag(map, key, true);
}

void writer_float(map_writer *map, const char *key, float number) {
    writer_key(map, key);
    msgpack_pack_float(PACKER(map->out), number);
}

void writer_double(map_writer *map, const char *key, double number) {
    writer_key(map, key);
    msgpack_pack_double(PACKER(map->out), number);
}

// Arrays of numbers are nearly all of the bytes, so they skip the packer's call for each one.
static uint8_t *store_float(uint8_t *at, const void *number) {
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    bits = htobe32(bits);
    at[0] = FLOAT32;
    memcpy(at + 1, &bits, sizeof bits);
    return at + 1 + sizeof bits;
}

static uint8_t *store_double(uint8_t *at, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits = htobe64(bits);
    at[0] = FLOAT64;
    memcpy(at + 1, &bits, sizeof bits);
    return at + 1 + sizeof bits;
}

// Returns where the numbers go, or NULL when out of memory.
static uint8_t *start_numbers(map_writer *map, const char *key, size_t count) {
    byte_buffer *out = map->out;
    writer_list(map, key, count);
    return buffer_reserve(out, count * (1 + sizeof(double))) ? out->bytes + out->size : NULL;
}

void writer_floats(map_writer *map, const char *key, const void *numbers, size_t count) {
    uint8_t *at = start_numbers(map, key, count);
    if (!at)
        return;
    for (size_t i = 0; i < count; i++)
        at = store_float(at, (const float *)numbers + i);
    map->out->size = at - map->out->bytes;
}

static void write_mixed(map_writer *map, const char *key, const double *numbers, size_t count,
                        double float_range) {
    uint8_t *at = start_numbers(map, key, count);
    if (!at)
        return;
    for (size_t i = 0; i < count; i++)
        at = fabs(numbers[i]) < float_range ? store_float(at, &(float){(float)numbers[i]})
                                            : store_double(at, numbers[i]);
    map->out->size = at - map->out->bytes;
}

void writer_coordinates(map_writer *map, const char *key, const double *numbers, size_t count) {
    write_mixed(map, key, numbers, count, FLOAT32_RANGE);
}

void writer_doubles(map_writer *map, const char *key, const double *numbers, size_t count) {
    write_mixed(map, key, numbers, count, 0);
}
