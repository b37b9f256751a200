#include "tests/fuzz/parts.h"

#include <string.h>

#include "tests/fuzz/require.h"

bool parts_next(blob *rest, blob *part) {
    if (!rest->bytes)
        return false;
    const unsigned char *mark = memmem(rest->bytes, rest->size, PARTS_MARK, strlen(PARTS_MARK));
    *part = (blob){rest->bytes, mark ? (size_t)(mark - rest->bytes) : rest->size, NULL};
    size_t taken = part->size + strlen(PARTS_MARK);
    *rest = mark ? (blob){rest->bytes + taken, rest->size - taken, NULL} : (blob){0};
    return true;
}

blob parts_isolate(blob part) {
    unsigned char *copy = malloc(part.size ? part.size : 1);
    PROMISE(copy);
    return (blob){memcpy(copy, part.bytes, part.size), part.size, copy};
}
