#include "server/http/byte_range.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UNIT "bytes="
#define DIGITS "0123456789"

byte_range byte_range_read(const char *header, uint64_t size) {
    const byte_range whole = {RANGE_WHOLE, 0, size};
    if (strncasecmp(header, UNIT, strlen(UNIT)) != 0)
        return whole;
    const char *from = header + strlen(UNIT), *dash = from + strspn(from, DIGITS), *to = dash + 1;
    if (*dash != '-' || to[strspn(to, DIGITS)] || (dash == from && !*to))
        return whole;
    bool is_suffix = dash == from;
    uint64_t last = *to ? strtoull(to, NULL, 10) : UINT64_MAX;
    uint64_t first = is_suffix ? size - (last < size ? last : size) : strtoull(from, NULL, 10);
    if (!is_suffix && last < first)
        return whole;
    if (first >= size)
        return (byte_range){RANGE_OUTSIDE, 0, 0};
    return (byte_range){RANGE_PART, first, (is_suffix || last >= size ? size : last + 1) - first};
}
