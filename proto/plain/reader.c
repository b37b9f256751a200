#include "proto/plain/reader.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "proto/plain/scan.h"

// Holds a state of a hundred users without a second allocation. Untouched pages cost nothing.
enum { ZONE_BYTES = 1 << 20 };

struct plain_decoder {
    msgpack_zone zone;
    proto_value message;
    plain_fault fault;
};

plain_decoder *plain_decoder_create(void) {
    plain_decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder && !msgpack_zone_init(&decoder->zone, ZONE_BYTES)) {
        free(decoder);
        return NULL;
    }
    return decoder;
}

void plain_decoder_free(plain_decoder *decoder) {
    if (decoder)
        msgpack_zone_destroy(&decoder->zone);
    free(decoder);
}

static const char *unpack_map(plain_decoder *decoder, const void *bytes, size_t size,
                              msgpack_object_map *map) {
    if (size == 0)
        return "it is empty";
    size_t length = 0;
    const char *problem = scan_value(bytes, size, &length);
    if (problem)
        return problem;
    if (length != size)
        return "more bytes follow its first value";
    msgpack_object root;
    if (msgpack_unpack(bytes, size, NULL, &decoder->zone, &root) != MSGPACK_UNPACK_SUCCESS)
        return "it could not be unpacked";
    if (root.type != MSGPACK_OBJECT_MAP)
        return "its value is not a map";
    *map = root.via.map;
    return NULL;
}

map_reader reader_start(plain_decoder *decoder) {
    msgpack_zone_clear(&decoder->zone);
    decoder->fault.code = ERROR_NONE;
    return (map_reader){.decoder = decoder, .path = ""};
}

map_reader reader_open(plain_decoder *decoder, const void *bytes, size_t size) {
    map_reader root = reader_start(decoder);
    decoder->message = (proto_value){bytes, size};
    const char *problem = unpack_map(decoder, bytes, size, &root.map);
    if (problem)
        fault_set(&decoder->fault, ERROR_MALFORMED, "the message is not one MessagePack map: %s",
                  problem);
    return root;
}

plain_fault *reader_fault_slot(const map_reader *from) {
    return &from->decoder->fault;
}

const plain_fault *reader_fault(const map_reader *from) {
    return from->decoder->fault.code == ERROR_NONE ? NULL : &from->decoder->fault;
}

bool reader_fail(const map_reader *from, error_code code, const char *key, const char *format,
                 ...) {
    if (reader_fault(from))
        return false;
    plain_fault *fault = &from->decoder->fault;
    fault->code = code;
    int used = snprintf(fault->message, sizeof fault->message, "`%s%s%s` ", from->path,
                        *from->path ? "." : "", key);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message + used, sizeof fault->message - used, format, arguments);
    va_end(arguments);
    return false;
}

#ifdef SEPARATE_ALLOCATIONS
// For the sanitized build: ASan cannot see an overrun from one piece of the zone into the next.
static void *zone_allocate(msgpack_zone *zone, size_t size) {
    void *memory = malloc(size);
    if (memory && !msgpack_zone_push_finalizer(zone, free, memory)) {
        free(memory);
        return NULL;
    }
    return memory;
}
#else
static void *zone_allocate(msgpack_zone *zone, size_t size) {
    // The zone aligns only to an int in some builds.
    enum { ALIGNMENT = _Alignof(double) };
    uint8_t *memory = msgpack_zone_malloc(zone, size + ALIGNMENT);
    return memory ? memory + (-(uintptr_t)memory & (ALIGNMENT - 1)) : NULL;
}
#endif

void *reader_allocate(const map_reader *from, size_t size) {
    void *memory = reader_fault(from) ? NULL : zone_allocate(&from->decoder->zone, size);
    if (!memory)
        reader_fail(from, ERROR_NO_MEMORY, "type", "names a message that does not fit in memory");
    return memory;
}

static bool is_text(const msgpack_object *value, const char *text, size_t length) {
    return value->type == MSGPACK_OBJECT_STR && value->via.str.size == length &&
           memcmp(value->via.str.ptr, text, length) == 0;
}

static const msgpack_object_kv *find_entry(const map_reader *from, const char *key) {
    size_t length = strlen(key);
    for (uint32_t i = 0; i < from->map.size; i++) {
        const msgpack_object_kv *entry = &from->map.ptr[i];
        if (is_text(&entry->key, key, length))
            return entry->val.type == MSGPACK_OBJECT_NIL ? NULL : entry;
    }
    return NULL;
}

static const msgpack_object *find(const map_reader *from, const char *key, key_need need) {
    const msgpack_object_kv *entry = find_entry(from, key);
    if (!entry && need == REQUIRED)
        reader_fail(from, ERROR_INVALID, key, "is missing");
    return entry ? &entry->val : NULL;
}

static const msgpack_object *find_typed(const map_reader *from, const char *key, key_need need,
                                        msgpack_object_type type, const char *expected) {
    const msgpack_object *value = find(from, key, need);
    if (!value || value->type == type)
        return value;
    reader_fail(from, ERROR_INVALID, key, "must be %s", expected);
    return NULL;
}

bool reader_has(const map_reader *from, const char *key) {
    return find_entry(from, key) != NULL;
}

bool reader_flag(const map_reader *from, const char *key) {
    const msgpack_object *value =
        find_typed(from, key, OPTIONAL, MSGPACK_OBJECT_BOOLEAN, "true or false");
    return value && value->via.boolean;
}

static bool is_float(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
}

static inline bool to_number(const map_reader *from, const char *key, const msgpack_object *value,
                             double limit, double *out) {
    double number;
    if (is_float(value))
        number = value->via.f64;
    else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        number = (double)value->via.u64;
    else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        number = (double)value->via.i64;
    else
        return reader_fail(from, ERROR_INVALID, key, "has a value that is not a number");

    if (fabs(number) <= limit) {
        *out = number;
        return true;
    }
    if (!isfinite(number))
        return reader_fail(from, ERROR_NOT_FINITE, key, "has a number that is not finite (%s)",
                           isnan(number) ? "NaN" : "infinity");
    if (fabs(number) > FLT_MAX)
        return reader_fail(from, ERROR_NOT_FINITE, key,
                           "has the number %g, which is not finite as a 32-bit float", number);
    return reader_fail(from, ERROR_INVALID, key, "has the number %g, beyond the limit of %g",
                       number, limit);
}

bool reader_number(const map_reader *from, const char *key, key_need need, double limit,
                   double *out) {
    const msgpack_object *value = find(from, key, need);
    return value && to_number(from, key, value, limit, out);
}

bool reader_numbers(const map_reader *from, const char *key, key_need need, double limit,
                    double *out, size_t count) {
    const msgpack_object *value = find(from, key, need);
    if (!value)
        return false;
    if (value->type != MSGPACK_OBJECT_ARRAY)
        return reader_fail(from, ERROR_INVALID, key, "must be an array of %zu numbers", count);
    if (value->via.array.size != count)
        return reader_fail(from, ERROR_INVALID, key, "must have %zu numbers, not %u", count,
                           value->via.array.size);
    for (size_t i = 0; i < count; i++)
        if (!to_number(from, key, &value->via.array.ptr[i], limit, &out[i]))
            return false;
    return true;
}

bool reader_whole(const map_reader *from, const char *key, key_need need, uint64_t limit,
                  uint64_t *out) {
    double number = 0;
    if (!reader_number(from, key, need, FLT_MAX, &number))
        return false;
    if (number < 0 || number > (double)limit || number != floor(number))
        return reader_fail(from, ERROR_INVALID, key, "must be a whole number from 0 to %llu",
                           (unsigned long long)limit);
    *out = (uint64_t)number;
    return true;
}

bool reader_signed(const map_reader *from, const char *key, key_need need, int64_t *out) {
    double number = 0;
    if (!reader_number(from, key, need, (double)PROTO_MAX_TICK, &number))
        return false;
    if (number != floor(number))
        return reader_fail(from, ERROR_INVALID, key, "must be a whole number");
    *out = (int64_t)number;
    return true;
}

uint32_t reader_id(const map_reader *from, const char *key, key_need need) {
    uint64_t id = 0;
    reader_whole(from, key, need, UINT32_MAX, &id);
    return (uint32_t)id;
}

bool reader_map(const map_reader *from, const char *key, key_need need, map_reader *out) {
    const msgpack_object *value = find_typed(from, key, need, MSGPACK_OBJECT_MAP, "a map");
    if (value)
        *out = reader_element(from, key, value);
    return value != NULL;
}

msgpack_object_bin reader_bytes(const map_reader *from, const char *key) {
    const msgpack_object *value = find_typed(from, key, OPTIONAL, MSGPACK_OBJECT_BIN, "binary");
    return value ? value->via.bin : (msgpack_object_bin){0};
}

static bool is_utf8(msgpack_object_str text) {
    return utf8_valid_length(text.ptr, text.size) == text.size;
}

const char *reader_text(const map_reader *from, const char *key, key_need need, size_t limit) {
    const msgpack_object *value = find_typed(from, key, need, MSGPACK_OBJECT_STR, "a string");
    return value ? reader_text_of(from, key, value, limit) : NULL;
}

const char *reader_text_of(const map_reader *from, const char *key, const msgpack_object *value,
                           size_t limit) {
    if (value->type != MSGPACK_OBJECT_STR) {
        reader_fail(from, ERROR_INVALID, key, "must hold strings");
        return NULL;
    }
    msgpack_object_str text = value->via.str;
    if (text.size > limit)
        reader_fail(from, ERROR_INVALID, key, "is %u bytes long; the limit is %zu", text.size,
                    limit);
    else if (!is_utf8(text) || memchr(text.ptr, '\0', text.size))
        reader_fail(from, ERROR_INVALID, key, "must be UTF-8 text with no NUL");
    char *copy = reader_allocate(from, (size_t)text.size + 1);
    if (copy) {
        memcpy(copy, text.ptr, text.size);
        copy[text.size] = '\0';
    }
    return copy;
}

int reader_name_index(const msgpack_object *value, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (is_text(value, names[i], strlen(names[i])))
            return i;
    return -1;
}

int reader_choice(const map_reader *from, const char *key, key_need need, const char *const *names,
                  error_code unknown) {
    const msgpack_object *value = find_typed(from, key, need, MSGPACK_OBJECT_STR, "a string");
    int index = value ? reader_name_index(value, names) : -1;
    if (value && index < 0 && unknown != ERROR_NONE) {
        char choices[128] = "";
        size_t used = 0;
        for (int i = 0; names[i] && used < sizeof choices; i++)
            used += snprintf(choices + used, sizeof choices - used, i ? ", %s" : "%s", names[i]);
        reader_fail(from, unknown, key, "must be one of: %s", choices);
    }
    return index;
}

msgpack_object_array reader_list(const map_reader *from, const char *key) {
    const msgpack_object *value = find_typed(from, key, OPTIONAL, MSGPACK_OBJECT_ARRAY, "an array");
    return value ? value->via.array : (msgpack_object_array){0};
}

map_reader reader_element(const map_reader *from, const char *key, const msgpack_object *element) {
    map_reader inner = {.decoder = from->decoder, .path = key};
    if (element->type == MSGPACK_OBJECT_MAP)
        inner.map = element->via.map;
    else
        reader_fail(from, ERROR_INVALID, key, "must hold maps");
    return inner;
}

// Stock decoders throw on each of these, so relaying one would break the receiver's connection.
static bool check_portable(const map_reader *from, const char *key, const msgpack_object *value) {
    if (is_float(value) && !isfinite(value->via.f64))
        return reader_fail(from, ERROR_NOT_FINITE, key, "has a number that is not finite");
    if (value->type == MSGPACK_OBJECT_STR && !is_utf8(value->via.str))
        return reader_fail(from, ERROR_INVALID, key, "has a string that is not UTF-8");
    if (value->type == MSGPACK_OBJECT_EXT && value->via.ext.type < 0) {
        uint32_t size = value->via.ext.size;
        if (value->via.ext.type != -1 || (size != 4 && size != 8 && size != 12))
            return reader_fail(from, ERROR_INVALID, key,
                               "has a reserved extension that is not a timestamp");
    }
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
        if (!check_portable(from, key, &value->via.array.ptr[i]))
            return false;
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object_kv *entry = &value->via.map.ptr[i];
        if (entry->key.type != MSGPACK_OBJECT_STR ||
            is_text(&entry->key, "__proto__", strlen("__proto__")))
            return reader_fail(from, ERROR_INVALID, key,
                               "has a map key that is not a string, or is __proto__");
        if (!check_portable(from, key, &entry->key) || !check_portable(from, key, &entry->val))
            return false;
    }
    return true;
}

proto_value reader_value(const map_reader *from, const char *key) {
    const msgpack_object_kv *entry = find_entry(from, key);
    if (!entry || !check_portable(from, key, &entry->val))
        return (proto_value){0};
    proto_value message = from->decoder->message;
    return scan_map_value(message.bytes, message.size, entry - from->map.ptr);
}
