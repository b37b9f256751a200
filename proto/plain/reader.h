// Typed access to the keys of a decoded MessagePack map.
//
// The first fault sticks in the decoder and later reads give harmless values, so a caller reads a
// whole message and checks once. A nil counts as absent; an absent key leaves its output alone.
#pragma once

#include <msgpack.h>

#include "proto/plain/plain.h"

typedef struct {
    plain_decoder *decoder;
    msgpack_object_map map;
    const char *path; // For faults: the key that holds this map, or "".
} map_reader;

typedef enum { OPTIONAL, REQUIRED } key_need;

// Checks and unpacks one message. After a fault the map is empty.
map_reader reader_open(plain_decoder *decoder, const void *bytes, size_t size);

// The same with an empty map, for the packed codec to use the decoder's memory and its fault.
map_reader reader_start(plain_decoder *decoder);
plain_fault *reader_fault_slot(const map_reader *from);

// The first fault since reader_open, or NULL.
const plain_fault *reader_fault(const map_reader *from);

// Records "`KEY` CAUSE", unless there is a fault already. Returns false.
bool reader_fail(const map_reader *from, error_code code, const char *key, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Uninitialised memory that lasts until the next message, or NULL after a fault.
void *reader_allocate(const map_reader *from, size_t size);

bool reader_has(const map_reader *from, const char *key);
bool reader_flag(const map_reader *from, const char *key);

// Each of these returns whether the key is there and right. `limit` bounds the magnitude.
bool reader_number(const map_reader *from, const char *key, key_need need, double limit,
                   double *out);
bool reader_numbers(const map_reader *from, const char *key, key_need need, double limit,
                    double *out, size_t count);
bool reader_whole(const map_reader *from, const char *key, key_need need, uint64_t limit,
                  uint64_t *out);
bool reader_signed(const map_reader *from, const char *key, key_need need, int64_t *out);
bool reader_map(const map_reader *from, const char *key, key_need need, map_reader *out);

// A 32-bit whole number; 0 when absent.
uint32_t reader_id(const map_reader *from, const char *key, key_need need);

// Valid UTF-8 of at most `limit` bytes; NULL when absent.
const char *reader_text(const map_reader *from, const char *key, key_need need, size_t limit);

// The same for a value within the key's.
const char *reader_text_of(const map_reader *from, const char *key, const msgpack_object *value,
                           size_t limit);

// Binary data, which is empty when absent.
msgpack_object_bin reader_bytes(const map_reader *from, const char *key);

// The index of the key's string in `names`, which ends in NULL; -1 when absent. Any other string is
// a fault with the code `unknown`, or gives -1 if that is ERROR_NONE.
int reader_choice(const map_reader *from, const char *key, key_need need, const char *const *names,
                  error_code unknown);

// The index of a string value in `names`, or -1.
int reader_name_index(const msgpack_object *value, const char *const *names);

// An array, empty when absent; and the map at one of its indexes.
msgpack_object_array reader_list(const map_reader *from, const char *key);
map_reader reader_element(const map_reader *from, const char *key, const msgpack_object *element);

// The bytes of a key of the outermost map, checked to be safe for any receiver to decode.
proto_value reader_value(const map_reader *from, const char *key);
