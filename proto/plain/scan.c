#include "proto/plain/scan.h"

enum { FLOAT32 = 0xca, FIRST_LISTED = 0xc0, FIRST_NEGATIVE = 0xe0 };

typedef struct {
    uint8_t fixed;       // Bytes after the tag, whatever the count. The count's own come first.
    uint8_t count_bytes; // Width of the count.
    uint8_t children;    // Values for each unit of the count; 0 when it counts bytes.
} format;

// The tags from 0xc0 to 0xdf.
static const format formats[] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             // nil, unused, false, true
    {1, 1, 0}, {2, 2, 0}, {4, 4, 0},                        // bin
    {2, 1, 0}, {3, 2, 0}, {5, 4, 0},                        // ext
    {4, 0, 0}, {8, 0, 0},                                   // float
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {8, 0, 0},             // uint
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {8, 0, 0},             // int
    {2, 0, 0}, {3, 0, 0}, {5, 0, 0}, {9, 0, 0}, {17, 0, 0}, // fixext
    {1, 1, 0}, {2, 2, 0}, {4, 4, 0},                        // str
    {2, 2, 1}, {4, 4, 1}, {2, 2, 2}, {4, 4, 2},             // array, map
};

// A value without its children.
typedef struct {
    uint64_t size, children;
    bool nests;
} item;

// `left` is at least 1. The size may exceed it.
static item item_at(const uint8_t *at, size_t left) {
    uint8_t tag = at[0];
    if (tag < 0x80 || tag >= FIRST_NEGATIVE)
        return (item){.size = 1};
    if (tag < 0xa0)
        return (item){1, (uint64_t)(tag & 0xf) * (tag < 0x90 ? 2 : 1), true};
    if (tag < FIRST_LISTED)
        return (item){.size = 1 + (tag & 0x1f)};

    format kind = formats[tag - FIRST_LISTED];
    uint64_t count = 0;
    for (size_t i = 1; i <= kind.count_bytes && i < left; i++)
        count = count << 8 | at[i];
    if (kind.children)
        return (item){1 + kind.fixed, count * kind.children, true};
    return (item){.size = 1 + kind.fixed + count};
}

const char *scan_value(const uint8_t *bytes, size_t size, size_t *length) {
    static const char *const cut_short = "it ends in the middle of a value";
    uint64_t outer[PROTO_MAX_DEPTH]; // Values still due at each enclosing level.
    uint64_t due = 1;
    size_t depth = 0;
    size_t at = 0;
    while (due || depth) {
        if (!due) {
            due = outer[--depth];
            continue;
        }
        if (at >= size)
            return cut_short;
        due--;
        if (bytes[at] == FLOAT32) { // Most of the traffic.
            at += 1 + sizeof(float);
            continue;
        }
        if (bytes[at] == 0xc1)
            return "it has the unused type byte 0xc1";
        item next = item_at(bytes + at, size - at);
        if (next.size > size - at)
            return cut_short;
        at += next.size;
        if (!next.nests)
            continue;
        if (next.children > size - at)
            return "an array or map claims more elements than there are bytes";
        if (depth == PROTO_MAX_DEPTH)
            return "its arrays and maps nest more than 32 deep";
        outer[depth++] = due;
        due = next.children;
    }
    *length = at;
    return at > size ? cut_short : NULL;
}

proto_value scan_map_value(const uint8_t *bytes, size_t size, size_t index) {
    size_t at = 0;
    size_t length = item_at(bytes, size).size;
    for (size_t i = 0; i < 2 * index + 2; i++) {
        at += length;
        scan_value(bytes + at, size - at, &length);
    }
    return (proto_value){bytes + at, length};
}
