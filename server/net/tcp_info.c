#include "server/net/tcp_info.h"

// The C library's tcp_info ends before the counts of bytes.
#include <linux/tcp.h>
#include <netinet/in.h>

enum { STATE_ESTABLISHED = 1 };

socket_info socket_info_of(int descriptor) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
    return (socket_info){info.tcpi_state == STATE_ESTABLISHED, info.tcpi_bytes_received};
}
