// What an HTTP request says besides its path and headers. Zero is an empty one.
#pragma once

#include "base/buffer.h"

typedef struct {
    byte_buffer query; // Decoded. Each name, and then its value, ends in a NUL.
    byte_buffer body;
} http_request;
