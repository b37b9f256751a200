// The Range header, by which a download that was cut goes on.
#pragma once

#include <stdint.h>

typedef struct {
    enum { RANGE_WHOLE, RANGE_PART, RANGE_OUTSIDE } kind;
    uint64_t start, length;
} byte_range;

// What `header` asks of a file of `size` bytes. Anything but one range of bytes gets the whole, as
// HTTP allows.
byte_range byte_range_read(const char *header, uint64_t size);
