// The kernel's counts of a TCP connection's incoming bytes. Both are 0 if it does not say.
#pragma once

#include <stdint.h>

// All that has arrived. The client's half close counts as one byte.
uint64_t tcp_bytes_received(int descriptor);

// Those of them that have been read from the socket.
uint64_t tcp_bytes_read(int descriptor);
