#include "server/net/tcp_info.h"

// The C library's tcp_info ends before the counts of bytes.
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

uint64_t tcp_bytes_received(int descriptor) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
    return info.tcpi_bytes_received;
}

uint64_t tcp_bytes_read(int descriptor) {
    // The two counts belong together only if nothing arrived between them.
    for (uint64_t received = tcp_bytes_received(descriptor), before; received;) {
        int unread = 0;
        if (ioctl(descriptor, FIONREAD, &unread) != 0)
            break;
        before = received;
        received = tcp_bytes_received(descriptor);
        if (received == before)
            return received - unread;
    }
    return 0;
}
