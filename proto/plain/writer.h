// Appends the entries of MessagePack maps to a buffer.
#pragma once

#include "base/buffer.h"
#include "proto/messages.h"

// A map, which counts its entries as they are written.
typedef struct {
    byte_buffer *out;
    size_t header; // Offset of the map's first byte; SIZE_MAX for bare entries.
    uint32_t count;
} map_writer;

map_writer writer_map(byte_buffer *out);

// A map that starts with its `type`.
map_writer writer_message(byte_buffer *out, const char *type);

// Entries with no map of their own, to be spliced into one that has called writer_expect.
map_writer writer_entries(byte_buffer *out);
void writer_expect(map_writer *map, uint32_t entries);

// Starts an entry, whose value the caller appends next.
void writer_key(map_writer *map, const char *key);

// Starts an entry that is a map; or an array, whose `count` values the caller appends next.
map_writer writer_inner(map_writer *map, const char *key);
void writer_list(map_writer *map, const char *key, size_t count);

// Bare values.
void writer_put_array(byte_buffer *out, size_t count);
void writer_put_whole(byte_buffer *out, uint64_t number);
void writer_put_text(byte_buffer *out, const char *text);

// Whole entries. Those for a NULL text, an id of 0 and an empty value are left out.
void writer_text(map_writer *map, const char *key, const char *text);
void writer_id(map_writer *map, const char *key, uint32_t id);
void writer_value(map_writer *map, const char *key, proto_value value);
void writer_bytes(map_writer *map, const char *key, const void *bytes, size_t size);
void writer_whole(map_writer *map, const char *key, uint64_t number);
void writer_signed(map_writer *map, const char *key, int64_t number);
void writer_flag(map_writer *map, const char *key, bool flag);
void writer_mark(map_writer *map, const char *key, bool flag); // Left out unless it is true.
void writer_float(map_writer *map, const char *key, float number);

// `numbers` is anything that is made of floats, such as a pose.
void writer_floats(map_writer *map, const char *key, const void *numbers, size_t count);

// 32-bit floats where they are good to 0.03 mm, and 64-bit ones beyond.
void writer_coordinates(map_writer *map, const char *key, const double *numbers, size_t count);

// Always 64-bit.
void writer_double(map_writer *map, const char *key, double number);
void writer_doubles(map_writer *map, const char *key, const double *numbers, size_t count);
