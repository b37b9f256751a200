#include "server/net/ws_close.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

#include "server/net/tcp_info.h"

// From RFC 6455, sections 5.2, 5.5 and 7.4.2.
enum { FINAL_CLOSE = 0x88, MASKED = 0x80, HEADER = 6, MAX_PAYLOAD = 125 };
enum { FIRST_STATUS = 1000, LAST_STATUS = 4999 };

enum { TAIL_BYTES = HEADER + MAX_PAYLOAD, READ_BYTES = 16 << 10 };

static bool is_close_frame(const uint8_t *frame, size_t payload) {
    if (frame[0] != FINAL_CLOSE || frame[1] != (MASKED | payload) || payload == 1)
        return false;
    if (payload == 0)
        return true;
    const uint8_t *mask = frame + 2;
    int status = (frame[HEADER] ^ mask[0]) << 8 | (frame[HEADER + 1] ^ mask[1]);
    return status >= FIRST_STATUS && status <= LAST_STATUS;
}

static ssize_t read_some(int descriptor, SSL *encrypted, uint8_t *out) {
    return encrypted ? SSL_read(encrypted, out, READ_BYTES) : recv(descriptor, out, READ_BYTES, 0);
}

// What is unread may start in the middle of a frame, but nothing follows a close frame, so this
// looks from the end. Other bytes pass for one about once in 8,000, which costs a resume.
static bool ends_with_close_frame(int descriptor, SSL *encrypted) {
    uint8_t bytes[TAIL_BYTES + READ_BYTES];
    size_t size = 0;
    for (ssize_t got; (got = read_some(descriptor, encrypted, bytes + size)) > 0;) {
        size_t end = size + (size_t)got;
        size = end < TAIL_BYTES ? end : TAIL_BYTES;
        memmove(bytes, bytes + end - size, size);
    }
    for (size_t payload = 0; HEADER + payload <= size; payload++)
        if (is_close_frame(bytes + size - payload - HEADER, payload))
            return true;
    return false;
}

bool ws_close_was_sent(int descriptor, SSL *encrypted) {
    // A close frame that arrives while a write is half done makes the library close at once, and so
    // while the connection is still up. TLS's own goodbye does too, and a proxy sends that for a
    // client that has vanished.
    if (socket_info_of(descriptor).established && !(encrypted && SSL_get_shutdown(encrypted)))
        return true;
    // A client that exits with states unread follows its close frame with a reset, after which the
    // library reads no more.
    bool sent = ends_with_close_frame(descriptor, encrypted);
    ERR_clear_error();
    return sent;
}
