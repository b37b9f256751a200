#include "server/net/websocket.h"

#include <math.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "server/net/tcp_info.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// A turn of the loop reads each socket once. This much is half a second of inputs, so reading keeps
// up even when an overloaded thread turns slowly. It also holds a whole TLS record.
enum { READ_BYTES = 32 << 10 };

// A socket that waits for a round still wakes the loop when it holds this much, or is closed.
enum { WAKING_BYTES = 12 << 10 };

static bool is_waiting(const websocket *websocket) {
    return websocket->session.unread_since > 0;
}

static void free_reader(uv_handle_t *reader) {
    free(reader);
}

static void stop_reading(websocket *websocket) {
    int descriptor;
    if (!websocket->reader || uv_fileno((uv_handle_t *)websocket->reader, &descriptor) != 0)
        return;
    uv_close((uv_handle_t *)websocket->reader, free_reader);
    close(descriptor);
    websocket->reader = NULL;
}

// Acts on whatever the last call left the session wanting.
static void follow_session(websocket *websocket) {
    const session *session = &websocket->session;
    if (session->phase == SESSION_ENDED)
        stop_reading(websocket);
    if (session->phase >= SESSION_CLOSING && !websocket->deadline_set) {
        websocket->deadline_set = true;
        socket_close_in(websocket->socket, TIME_TO_CLOSE);
    }
    if (!websocket->write_requested &&
        (outbox_is_due(&session->outbox) || session->phase == SESSION_ENDED)) {
        websocket->write_requested = true;
        lws_callback_on_writable(websocket->socket);
    }
}

static bool read_plain(websocket *websocket, double now) {
    uint8_t bytes[READ_BYTES];
    ssize_t size = recv(websocket->descriptor, bytes, sizeof bytes, 0);
    if (size > 0)
        session_read(&websocket->session, bytes, size, now);
    else if (size == 0 || errno != EAGAIN)
        session_end(&websocket->session, CLOSE_LOST);
    return size > 0;
}

static bool read_record(websocket *websocket, double now) {
    uint8_t bytes[READ_BYTES];
    int size = SSL_read(websocket->ssl, bytes, sizeof bytes);
    if (size > 0) {
        session_read(&websocket->session, bytes, size, now);
        return true;
    }
    int error = SSL_get_error(websocket->ssl, size);
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE)
        session_end(&websocket->session, CLOSE_LOST);
    ERR_clear_error();
    return false;
}

// Each input is a record, which OpenSSL would read with two system calls. Reading ahead takes all
// that have come with one. They must then be used up, since the socket no longer shows them.
static bool read_tls(websocket *websocket, double now) {
    if (ERR_peek_error())
        ERR_clear_error();
    SSL_set_read_ahead(websocket->ssl, true);
    bool any = read_record(websocket, now);
    SSL_set_read_ahead(websocket->ssl, false);
    while (any && SSL_has_pending(websocket->ssl) && read_record(websocket, now))
        ;
    return any;
}

// Gives the session what one read brings. Returns whether that was anything.
static bool read_once(websocket *websocket, double now) {
    return (websocket->ssl ? read_tls : read_plain)(websocket, now);
}

// What came before a reset can still be read, and a client that exits with states unread follows
// its close frame with one.
static void read_to_end(websocket *websocket) {
    while (websocket->session.phase == SESSION_JOINED && read_once(websocket, clock_now()))
        ;
    session_end(&websocket->session, CLOSE_LOST);
}

// With a low-water mark, the kernel wakes nobody for less.
static void plan_reading(websocket *websocket, double now) {
    session *session = &websocket->session;
    double round = websocket->context->next_round;
    bool waits = session->phase == SESSION_JOINED && isfinite(round) &&
                 urgency_can_wait(&session->urgency, now, round);
    if (waits != is_waiting(websocket)) {
        setsockopt(websocket->descriptor, SOL_SOCKET, SO_RCVLOWAT, &(int){waits ? WAKING_BYTES : 1},
                   sizeof(int));
        websocket->context->waiting += waits ? 1 : -1;
    }
    session->unread_since = waits ? now : 0;
}

static void on_readable(uv_poll_t *reader, int status, int events) {
    (void)events;
    websocket *websocket = reader->data;
    double now = clock_now();
    if (status < 0)
        read_to_end(websocket);
    else
        read_once(websocket, now);
    plan_reading(websocket, now);
    follow_session(websocket);
}

// libuv allows a descriptor one watcher, and libwebsockets has that, so this watches a duplicate.
static bool start_reading(websocket *websocket) {
    // ThreadSanitizer does not see F_DUPFD, and would take this for the number's last owner.
    int descriptor = dup(websocket->descriptor);
    if (descriptor < 0)
        return false;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    websocket->reader = memory_zeroed(1, sizeof *websocket->reader);
    memory_require(uv_poll_init(websocket->context->loop, websocket->reader, descriptor) == 0);
    websocket->reader->data = websocket;
    uv_poll_start(websocket->reader, UV_READABLE, on_readable);
    return lws_rx_flow_control(websocket->socket, 0) == 0;
}

bool websocket_open(websocket *websocket, struct lws *socket, websocket_context *context) {
    websocket->socket = socket;
    websocket->descriptor = lws_get_socket_fd(socket);
    websocket->ssl = lws_get_ssl(socket);
    websocket->context = context;
    follow_session(websocket);
    // One that is refused has no user, and no second descriptor, so the library may discard its
    // input.
    return websocket->session.phase == SESSION_CLOSING || start_reading(websocket);
}

void websocket_read_round(websocket *websocket, double now) {
    if (websocket->reader && is_waiting(websocket)) {
        read_once(websocket, now);
        follow_session(websocket);
    }
    plan_reading(websocket, now);
}

bool websocket_write(websocket *websocket) {
    session *session = &websocket->session;
    websocket->write_requested = false;
    if (!lws_partial_buffered(websocket->socket) && !outbox_empty(&session->outbox)) {
        byte_buffer *out = websocket->context->scratch;
        buffer_clear(out);
        memory_extend(out, LWS_PRE);
        size_t start = session_take_output(session, out);
        if (lws_write(websocket->socket, out->bytes + start, out->size - start, LWS_WRITE_RAW) < 0)
            return false;
    }
    if (session->phase == SESSION_ENDED && outbox_empty(&session->outbox))
        return false;
    follow_session(websocket);
    return true;
}

bool websocket_deliver(websocket *websocket, const mail *mail) {
    session_deliver(&websocket->session, mail);
    return websocket->socket && outbox_is_due(&websocket->session.outbox);
}

// Asking to be called back takes four system calls. The library wants writes in its callback
// because of partial sends, full sockets and HTTP/2; websocket_write and `writable` cover the first
// two, and we never speak the third. TLS adds nothing: the library keeps a write that OpenSSL could
// not finish, counts it as a partial send, and repeats it.
void websocket_flush(websocket *websocket, bool writable) {
    if (!writable || websocket->write_requested || websocket->session.phase != SESSION_JOINED)
        follow_session(websocket);
    else if (!websocket_write(websocket))
        socket_abort(websocket->socket);
}

void websocket_watch(websocket *websocket, double stalled, double now) {
    session *session = &websocket->session;
    if (stalled > 0) {
        session_heard(session, fmin(session->last_heard + stalled, now));
        return;
    }
    session_note_tcp_bytes(session, tcp_bytes_received(websocket->descriptor), now);
    session_watch(session, now);
    follow_session(websocket);
}

void websocket_stop(websocket *websocket) {
    session_fail(&websocket->session, ERROR_SHUTDOWN, "the server is stopping");
    follow_session(websocket);
}

void websocket_close(websocket *websocket) {
    read_to_end(websocket);
    stop_reading(websocket);
    websocket->context->waiting -= is_waiting(websocket);
    websocket->socket = NULL;
}
