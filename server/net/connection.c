#include "server/net/connection.h"

#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/router.h"
#include "server/net/acceptor.h"
#include "server/net/http_transaction.h"
#include "server/net/websocket.h"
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

    bool upgraded, dismissed;
    websocket websocket;
};

static void free_if_done(connection *connection) {
    if (connection->socket || connection->websocket.session.room_has_channel ||
        connection->call.phase == HTTP_TRANSACTION_AWAY)
        return;
    *connection->previous = connection->next;
    if (connection->next)
        connection->next->previous = connection->previous;
    session_free(&connection->websocket.session);
    free(connection);
}

static http_caller caller_of(connection *connection) {
    return (http_caller){connection->socket, connection->set->server, &connection->pass};
}

static int open_session(connection *connection) {
    char path[HTTP_PATH_BYTES] = "";
    http_path(connection->socket, path);
    connection_limits *limits = &connection->set->server->door;
    connection_limits_assign(limits, &connection->pass, http_client(caller_of(connection)));
    connection->upgraded = true;
    connection->set->open_sessions++;
    session_open(&connection->websocket.session, &connection->set->sessions,
                 path + strlen(HTTP_ROOMS), (codec)lws_get_protocol(connection->socket)->id,
                 connection->pass.from, connection, clock_now());
    if (connection->pass.refusal) {
        plain_fault fault;
        connection_limits_explain(limits, &connection->pass, fault.message, sizeof fault.message);
        session_fail(&connection->websocket.session, connection->pass.refusal, fault.message);
    }
    websocket *websocket = &connection->websocket;
    connection_set *set = connection->set;
    if (!websocket_open(websocket, connection->socket, set->loop, &set->scratch))
        return -1;
    if (set->stopping)
        websocket_stop(websocket);
    return 0;
}

static void close_session(connection *connection) {
    if (!connection->websocket.socket)
        return;
    connection->set->open_sessions--;
    websocket_close(&connection->websocket);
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
    int status = http_route(caller_of(connection), path, &connection->body);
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
    close_session(connection);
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
        return open_session(connection);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_write(&connection->websocket) ? 0 : -1;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: // Only the answer to a refusal is the library's to
                                               // read.
        return -1;
    case LWS_CALLBACK_CLOSED:
        close_session(connection);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        destroy(connection);
        return 0;
    default:
        return 0;
    }
}

// A write is cut at tx_packet_size, so that lies above anything that is written.
const struct lws_protocols connection_protocols[] = {
    {PROTO_PLAIN, on_event, .id = CODEC_PLAIN, .tx_packet_size = 1 << 26},
    {PROTO_PACKED, on_event, .id = CODEC_PACKED, .tx_packet_size = 1 << 26},
    {0},
};

// Whether it is over a limit, and has no request to the API under way.
static bool is_unwanted(const connection *connection) {
    return connection->socket && connection->pass.refusal && !connection->call.claimed &&
           !connection->dismissed;
}

static void dismiss(connection *connection) {
    connection->dismissed = true;
    if (!connection->upgraded && !connection->request_frame)
        acceptor_turn_away(connection->set->server,
                           &(socket_mail){lws_get_socket_fd(connection->socket), connection->pass});
    socket_abort(connection->socket);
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
    socket_close_in(socket, TIME_FOR_REQUEST);
}

void connection_deliver(const mail *mail) {
    connection *connection = mail->channel->owner;
    if (mail->kind == MAIL_RESPONSE) {
        http_transaction_resume(&connection->call, caller_of(connection));
        free_if_done(connection);
        return;
    }
    websocket_deliver(&connection->websocket, mail);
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
        socket_abort(connection->socket);
    connection->input_waited = waiting;
}

void connection_watch_all(connection_set *set) {
    double now = clock_now();
    double gap = now - set->watched_at;
    set->watched_at = now;
    for (connection *connection = set->first; connection; connection = connection->next) {
        if (is_unwanted(connection) && now - connection->accepted >= TIME_TO_CLOSE)
            dismiss(connection);
        else if (connection->websocket.socket)
            websocket_watch(&connection->websocket, gap > LATE_WATCH_SECONDS ? gap : 0, now);
        else if (connection->socket && !connection->upgraded)
            watch_http(connection);
    }
}

void connection_stop_all(connection_set *set) {
    set->stopping = true;
    for (connection *connection = set->first; connection; connection = connection->next)
        if (connection->websocket.socket)
            websocket_stop(&connection->websocket);
}
