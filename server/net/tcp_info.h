// What the kernel knows of a TCP connection and libwebsockets does not tell.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool established;
    uint64_t bytes_received; // All that has arrived, read or not.
} socket_info;

// All zero if it cannot be had.
socket_info socket_info_of(int descriptor);
