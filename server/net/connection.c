#include "server/net/connection.h"

#include <math.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/router.h"
#include "server/net/acceptor.h"
#include "server/net/http_transaction.h"
#include "server/net/tcp_info.h"
#include "server/net/ws_close.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// Watches this far apart mean that the server itself has stood still, which is no client's silence.
#define LATE_WATCH_SECONDS 2.0

struct connection {
    connection_set *set;
    connection *next, **previous;
    struct lws *socket; // NULL once libwebsockets has let go of it.
    admission pass;
    double accepted;
    download body;
    http_transaction call;
    uintptr_t request_frame; // Where the stack was when the last request began; 0 before any.
    bool input_waited;       // At the last watch, with no request begun since.

    enum { SPEAKS_HTTP, SPEAKS_WEBSOCKET, SPEAKS_NOTHING } speaks;
    bool write_requested, deadline_set, dismissed;
    session session;
};

static void free_if_done(connection *connection) {
    if (connection->socket || connection->session.in_mail ||
        connection->call.phase == HTTP_TRANSACTION_AWAY)
        return;
    *connection->previous = connection->next;
    if (connection->next)
        connection->next->previous = connection->previous;
    session_free(&connection->session);
    free(connection);
}

// Outside its own callbacks, libwebsockets does not look at a new time-out until it is woken.
static void set_timeout(connection *connection, enum pending_timeout reason, int seconds) {
    lws_set_timeout(connection->socket, reason, seconds);
    lws_cancel_service(lws_get_context(connection->socket));
}

// Acts on whatever the last call left the session wanting.
static void attend(connection *connection) {
    if (connection->speaks != SPEAKS_WEBSOCKET)
        return;
    if (connection->session.failed && !connection->deadline_set) {
        connection->deadline_set = true;
        set_timeout(connection, PENDING_TIMEOUT_USER_OK, TIME_TO_CLOSE);
    }
    if (!connection->write_requested && !outbox_empty(&connection->session.outbox)) {
        connection->write_requested = true;
        lws_callback_on_writable(connection->socket);
    }
}

static void stop(connection *connection) {
    session_fail(&connection->session, ERROR_SHUTDOWN, "the server is stopping");
}

static http_caller caller_of(connection *connection) {
    return (http_caller){connection->socket, connection->set->server, &connection->pass};
}

static void open_session(connection *connection) {
    char path[HTTP_PATH_BYTES] = "";
    http_path(connection->socket, path);
    connection_limits *limits = &connection->set->server->door;
    connection_limits_assign(limits, &connection->pass, http_client(caller_of(connection)));
    connection->speaks = SPEAKS_WEBSOCKET;
    connection->set->open_sessions++;
    session_open(&connection->session, &connection->set->sessions, path + strlen(HTTP_ROOMS),
                 (codec)lws_get_protocol(connection->socket)->id, connection->pass.from, connection,
                 clock_now());
    if (connection->pass.refusal) {
        plain_fault fault;
        connection_limits_explain(limits, &connection->pass, fault.message, sizeof fault.message);
        session_fail(&connection->session, connection->pass.refusal, fault.message);
    } else if (connection->set->stopping) {
        stop(connection);
    }
}

static void close_session(connection *connection, close_reason how) {
    if (connection->speaks != SPEAKS_WEBSOCKET)
        return;
    connection->speaks = SPEAKS_NOTHING;
    connection->set->open_sessions--;
    session_close(&connection->session, how);
}

static close_reason how_it_closed(struct lws *socket) {
    return ws_close_was_sent(lws_get_socket_fd(socket), lws_get_ssl(socket)) ? CLOSE_BY_CLIENT
                                                                             : CLOSE_LOST;
}

static bool write_session(connection *connection) {
    connection->write_requested = false;
    if (lws_partial_buffered(connection->socket) || outbox_empty(&connection->session.outbox))
        return true;
    byte_buffer *out = &connection->set->scratch;
    buffer_clear(out);
    memory_extend(out, LWS_PRE);
    size_t start = session_take_output(&connection->session, out);
    return lws_write(connection->socket, out->bytes + start, out->size - start, LWS_WRITE_RAW) >= 0;
}

static void receive(connection *connection, const void *bytes, size_t size) {
    message_piece piece = {.bytes = bytes,
                           .size = size,
                           .last = lws_is_final_fragment(connection->socket),
                           .text = !lws_frame_is_binary(connection->socket)};
    session_receive(&connection->session, piece, clock_now());
}

// If a request with a body was sent before the last one's answer, libwebsockets takes the request's
// own head for its body, and then loops for ever or reads memory that it has freed. So such a
// connection is closed, as HTTP allows. The only sign is that the body then comes from within the
// call that began the request, and so from further down the stack.
static int read_body(connection *connection, const void *bytes, size_t size, uintptr_t frame) {
    return size && frame < connection->request_frame
               ? -1
               : http_transaction_read(&connection->call, bytes, size);
}

static int begin_request(connection *connection, const char *path, uintptr_t frame) {
    bool reused = connection->request_frame != 0;
    connection->request_frame = frame;
    connection->input_waited = false;
    if (connection->call.phase) // The last one has not been answered.
        return -1;
    if (route_is_api(path))
        return http_transaction_begin(&connection->call, caller_of(connection),
                                      &connection->set->sessions, path, connection);
    // The library skips these bodies without showing them to read_body.
    bool closing = reused && reply_expects_body(connection->socket);
    int status = http_request(caller_of(connection), path, &connection->body);
    return closing ? -1 : status;
}

static int continue_download(connection *connection) {
    connection_set *set = connection->set;
    size_t sent = 0;
    int status = download_continue(connection->socket, &connection->body, &set->scratch, &sent);
    counters_add(&set->server->counts.io[set->sessions.io_thread], COUNTER_FILE_BYTES, sent);
    return status;
}

static void destroy(connection *connection) {
    close_session(connection, CLOSE_LOST);
    download_close(&connection->body);
    http_transaction_close(&connection->call, connection->set->server);
    lws_set_opaque_user_data(connection->socket, NULL);
    connection->socket = NULL;
    connection_limits_leave(&connection->set->server->door, &connection->pass);
    free_if_done(connection);
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        const server *server = lws_context_user(lws_get_context(socket));
        return tls_configure(server->identity, user) ? 0 : -1;
    }
    connection *connection = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!connection)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return begin_request(connection, in, (uintptr_t)__builtin_frame_address(0));
    case LWS_CALLBACK_HTTP_BODY:
        return read_body(connection, in, size, (uintptr_t)__builtin_frame_address(0));
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        http_transaction_finish_reading(&connection->call, caller_of(connection));
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return connection->call.phase
                   ? http_transaction_write(&connection->call, caller_of(connection),
                                            &connection->set->scratch)
                   : continue_download(connection);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_confirm_upgrade(caller_of(connection), in);
    case LWS_CALLBACK_RAW_ADOPT: // A CONNECT request.
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        open_session(connection);
        break;
    case LWS_CALLBACK_RECEIVE:
        receive(connection, in, size);
        break;
    case LWS_CALLBACK_RECEIVE_PONG:
        session_heard(&connection->session, clock_now());
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        if (connection->speaks == SPEAKS_WEBSOCKET && !write_session(connection))
            return -1;
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        close_session(connection, CLOSE_BY_CLIENT);
        return connection->session.failed ? -1 : 0; // If it answers ours, it needs no answer.
    case LWS_CALLBACK_CLOSED:
        if (connection->speaks == SPEAKS_WEBSOCKET)
            close_session(connection, how_it_closed(socket));
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        destroy(connection);
        return 0;
    default:
        return 0;
    }
    attend(connection);
    return 0;
}

// A write is cut at tx_packet_size, so that lies above anything that is written.
const struct lws_protocols connection_protocols[] = {
    {PROTO_PLAIN, on_event, .rx_buffer_size = CONNECTION_READ_BYTES, .id = CODEC_PLAIN,
     .tx_packet_size = 1 << 26},
    {PROTO_PACKED, on_event, .rx_buffer_size = CONNECTION_READ_BYTES, .id = CODEC_PACKED,
     .tx_packet_size = 1 << 26},
    {0},
};

// Whether it is over a limit, and has no request to the API under way.
static bool is_unwanted(const connection *connection) {
    return connection->socket && connection->pass.refusal && !connection->call.claimed &&
           !connection->dismissed;
}

static void dismiss(connection *connection) {
    connection->dismissed = true;
    if (connection->speaks == SPEAKS_HTTP && !connection->request_frame)
        acceptor_turn_away(connection->set->server,
                           &(socket_mail){lws_get_socket_fd(connection->socket), connection->pass});
    set_timeout(connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

// The newest come first, and none is unwanted for much longer than TIME_TO_CLOSE.
static void dismiss_oldest(connection_set *set) {
    connection *oldest = NULL;
    double since = clock_now() - 2 * TIME_TO_CLOSE;
    for (connection *client = set->first; client && client->accepted > since; client = client->next)
        oldest = is_unwanted(client) && client->pass.in_reserve ? client : oldest;
    if (oldest)
        dismiss(oldest);
}

void connection_adopt(connection_set *set, const socket_mail *accepted) {
    if (accepted->pass.displaces)
        dismiss_oldest(set);
    // It closes the descriptor if it fails.
    struct lws *socket = lws_adopt_socket_vhost(set->host, accepted->descriptor);
    if (!socket) {
        connection_limits_leave(&set->server->door, &accepted->pass);
        return;
    }
    connection *connection = memory_zeroed(1, sizeof *connection);
    connection->set = set;
    connection->socket = socket;
    connection->pass = accepted->pass;
    connection->accepted = clock_now();
    connection->next = set->first;
    connection->previous = &set->first;
    if (set->first)
        set->first->previous = &connection->next;
    set->first = connection;
    lws_set_opaque_user_data(socket, connection);
    set_timeout(connection, PENDING_TIMEOUT_ESTABLISH_WITH_SERVER, TIME_FOR_REQUEST);
}

void connection_deliver(const mail *mail) {
    connection *connection = mail->channel->owner;
    if (mail->kind == MAIL_ERRAND) {
        http_transaction_resume(&connection->call, caller_of(connection));
        free_if_done(connection);
        return;
    }
    session_deliver(&connection->session, mail);
    // Asking to be called back takes four system calls, and asking the socket takes one. The
    // library wants writes in its callback because of partial sends, full sockets and HTTP/2; this
    // check covers the first two, and we never speak the third. TLS adds nothing: the library
    // keeps a write that OpenSSL could not finish, counts it as a partial send, and repeats it.
    if (mail->kind == MAIL_STATE && connection->speaks == SPEAKS_WEBSOCKET &&
        !connection->write_requested && !lws_send_pipe_choked(connection->socket) &&
        !write_session(connection))
        set_timeout(connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    attend(connection);
    free_if_done(connection);
}

// While it sends an answer, libwebsockets neither reads nor stops polling for input, so a client
// that writes or half closes during a long download keeps the thread spinning. No browser does.
static void watch_http(connection *connection) {
    const SSL *encrypted = lws_get_ssl(connection->socket);
    if (encrypted && SSL_in_init(encrypted))
        return;
    char byte;
    bool waiting = recv(lws_get_socket_fd(connection->socket), &byte, 1, MSG_PEEK) >= 0;
    if (waiting && connection->input_waited)
        set_timeout(connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    connection->input_waited = waiting;
}

static void watch_session(connection *connection, double now) {
    socket_info wire = socket_info_of(lws_get_socket_fd(connection->socket));
    session_note_wire(&connection->session, wire.bytes_received, now);
    session_watch(&connection->session, now);
}

void connection_watch_all(connection_set *set) {
    double now = clock_now();
    double gap = now - set->watched_at;
    set->watched_at = now;
    for (connection *connection = set->first; connection; connection = connection->next) {
        if (gap > LATE_WATCH_SECONDS && connection->speaks == SPEAKS_WEBSOCKET)
            session_heard(&connection->session, fmin(connection->session.heard + gap, now));
        else if (is_unwanted(connection) && now - connection->accepted >= TIME_TO_CLOSE)
            dismiss(connection);
        else if (connection->speaks == SPEAKS_WEBSOCKET)
            watch_session(connection, now);
        else if (connection->speaks == SPEAKS_HTTP)
            watch_http(connection);
        attend(connection);
    }
}

void connection_stop_all(connection_set *set) {
    set->stopping = true;
    for (connection *connection = set->first; connection; connection = connection->next) {
        if (connection->speaks == SPEAKS_WEBSOCKET)
            stop(connection);
        attend(connection);
    }
}
