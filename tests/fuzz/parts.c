#include "tests/fuzz/parts.h"

#include <string.h>

#include "tests/fuzz/require.h"

bool parts_next(byte_span *rest, byte_span *part) {
    if (!rest->bytes)
        return false;
    const unsigned char *separator =
        memmem(rest->bytes, rest->size, PARTS_SEPARATOR, strlen(PARTS_SEPARATOR));
    *part =
        (byte_span){rest->bytes, separator ? (size_t)(separator - rest->bytes) : rest->size, NULL};
    size_t taken = part->size + strlen(PARTS_SEPARATOR);
    *rest = separator ? (byte_span){rest->bytes + taken, rest->size - taken, NULL} : (byte_span){0};
    return true;
}

byte_span parts_isolate(byte_span part) {
    unsigned char *copy = malloc(part.size ? part.size : 1);
    REQUIRE(copy);
    return (byte_span){memcpy(copy, part.bytes, part.size), part.size, copy};
}
