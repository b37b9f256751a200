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
    gate_pass pass;
    double accepted;
    download body;
    exchange call;
    uintptr_t request_frame; // Where the stack was when the last request began; 0 before any.
    bool input_waited;       // At the last watch, with no request begun since.

    enum { SPEAKS_HTTP, SPEAKS_WEBSOCKET, SPEAKS_NOTHING } speaks;
    bool write_requested, deadline_set, dismissed;
    session session;
};

static void free_if_done(connection *client) {
    if (client->socket || client->session.in_mail || client->call.phase == EXCHANGE_AWAY)
        return;
    *client->previous = client->next;
    if (client->next)
        client->next->previous = client->previous;
    session_free(&client->session);
    free(client);
}

// Outside its own callbacks, libwebsockets does not look at a new time-out until it is woken.
static void set_timeout(connection *client, enum pending_timeout reason, int seconds) {
    lws_set_timeout(client->socket, reason, seconds);
    lws_cancel_service(lws_get_context(client->socket));
}

// Acts on whatever the last call left the session wanting.
static void attend(connection *client) {
    if (client->speaks != SPEAKS_WEBSOCKET)
        return;
    if (client->session.failed && !client->deadline_set) {
        client->deadline_set = true;
        set_timeout(client, PENDING_TIMEOUT_USER_OK, TIME_TO_CLOSE);
    }
    if (!client->write_requested && !outbox_empty(&client->session.outbox)) {
        client->write_requested = true;
        lws_callback_on_writable(client->socket);
    }
}

static void stop(connection *client) {
    session_fail(&client->session, ERROR_SHUTDOWN, "the server is stopping");
}

static http_caller caller_of(connection *client) {
    return (http_caller){client->socket, client->set->server, &client->pass};
}

static void open_session(connection *client) {
    char path[HTTP_PATH_BYTES] = "";
    http_path(client->socket, path);
    gate *door = &client->set->server->door;
    gate_assign(door, &client->pass, http_client(caller_of(client)));
    client->speaks = SPEAKS_WEBSOCKET;
    client->set->open_sessions++;
    session_open(&client->session, &client->set->sessions, path + strlen(HTTP_ROOMS),
                 (codec)lws_get_protocol(client->socket)->id, client->pass.from, client,
                 clock_now());
    if (client->pass.refusal) {
        plain_fault fault;
        gate_explain(door, &client->pass, fault.message, sizeof fault.message);
        session_fail(&client->session, client->pass.refusal, fault.message);
    } else if (client->set->stopping) {
        stop(client);
    }
}

static void close_session(connection *client, parting how) {
    if (client->speaks != SPEAKS_WEBSOCKET)
        return;
    client->speaks = SPEAKS_NOTHING;
    client->set->open_sessions--;
    session_part(&client->session, how);
}

static parting how_it_closed(struct lws *socket) {
    return farewell_was_sent(lws_get_socket_fd(socket), lws_get_ssl(socket)) ? PARTING_CLOSED
                                                                             : PARTING_LOST;
}

static bool write_session(connection *client) {
    client->write_requested = false;
    if (lws_partial_buffered(client->socket) || outbox_empty(&client->session.outbox))
        return true;
    byte_buffer *out = &client->set->scratch;
    buffer_clear(out);
    memory_extend(out, LWS_PRE);
    size_t start = session_take_output(&client->session, out);
    return lws_write(client->socket, out->bytes + start, out->size - start, LWS_WRITE_RAW) >= 0;
}

static void receive(connection *client, const void *bytes, size_t size) {
    message_piece piece = {.bytes = bytes,
                           .size = size,
                           .last = lws_is_final_fragment(client->socket),
                           .text = !lws_frame_is_binary(client->socket)};
    session_receive(&client->session, piece, clock_now());
}

// If a request with a body was sent before the last one's answer, libwebsockets takes the request's
// own head for its body, and then loops for ever or reads memory that it has freed. So such a
// connection is closed, as HTTP allows. The only sign is that the body then comes from within the
// call that began the request, and so from further down the stack.
static int read_body(connection *client, const void *bytes, size_t size, uintptr_t frame) {
    return size && frame < client->request_frame ? -1 : exchange_read(&client->call, bytes, size);
}

static int begin_request(connection *client, const char *path, uintptr_t frame) {
    bool reused = client->request_frame != 0;
    client->request_frame = frame;
    client->input_waited = false;
    if (client->call.phase) // The last one has not been answered.
        return -1;
    if (route_is_api(path))
        return exchange_begin(&client->call, caller_of(client), &client->set->sessions, path,
                              client);
    // The library skips these bodies without showing them to read_body.
    bool closing = reused && reply_expects_body(client->socket);
    int status = http_request(caller_of(client), path, &client->body);
    return closing ? -1 : status;
}

static int continue_download(connection *client) {
    connection_set *set = client->set;
    size_t sent = 0;
    int status = download_continue(client->socket, &client->body, &set->scratch, &sent);
    tallies_add(&set->server->counts.io[set->sessions.io_thread], TALLY_FILE_BYTES, sent);
    return status;
}

static void destroy(connection *client) {
    close_session(client, PARTING_LOST);
    download_close(&client->body);
    exchange_close(&client->call, client->set->server);
    lws_set_opaque_user_data(client->socket, NULL);
    client->socket = NULL;
    gate_leave(&client->set->server->door, &client->pass);
    free_if_done(client);
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        const hub *server = lws_context_user(lws_get_context(socket));
        return tls_configure(server->identity, user) ? 0 : -1;
    }
    connection *client = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!client)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return begin_request(client, in, (uintptr_t)__builtin_frame_address(0));
    case LWS_CALLBACK_HTTP_BODY:
        return read_body(client, in, size, (uintptr_t)__builtin_frame_address(0));
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        exchange_finish_reading(&client->call, caller_of(client));
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return client->call.phase
                   ? exchange_write(&client->call, caller_of(client), &client->set->scratch)
                   : continue_download(client);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_confirm_upgrade(caller_of(client), in);
    case LWS_CALLBACK_RAW_ADOPT: // A CONNECT request.
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        open_session(client);
        break;
    case LWS_CALLBACK_RECEIVE:
        receive(client, in, size);
        break;
    case LWS_CALLBACK_RECEIVE_PONG:
        session_heard(&client->session, clock_now());
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        if (client->speaks == SPEAKS_WEBSOCKET && !write_session(client))
            return -1;
        break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        close_session(client, PARTING_CLOSED);
        return client->session.failed ? -1 : 0; // If it answers ours, it needs no answer.
    case LWS_CALLBACK_CLOSED:
        if (client->speaks == SPEAKS_WEBSOCKET)
            close_session(client, how_it_closed(socket));
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        destroy(client);
        return 0;
    default:
        return 0;
    }
    attend(client);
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
static bool is_unwanted(const connection *client) {
    return client->socket && client->pass.refusal && !client->call.claimed && !client->dismissed;
}

static void dismiss(connection *client) {
    client->dismissed = true;
    if (client->speaks == SPEAKS_HTTP && !client->request_frame)
        acceptor_turn_away(client->set->server,
                           &(socket_mail){lws_get_socket_fd(client->socket), client->pass});
    set_timeout(client, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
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
        gate_leave(&set->server->door, &accepted->pass);
        return;
    }
    connection *client = memory_zeroed(1, sizeof *client);
    client->set = set;
    client->socket = socket;
    client->pass = accepted->pass;
    client->accepted = clock_now();
    client->next = set->first;
    client->previous = &set->first;
    if (set->first)
        set->first->previous = &client->next;
    set->first = client;
    lws_set_opaque_user_data(socket, client);
    set_timeout(client, PENDING_TIMEOUT_ESTABLISH_WITH_SERVER, TIME_FOR_REQUEST);
}

void connection_deliver(const mail *letter) {
    connection *client = letter->channel->owner;
    if (letter->kind == MAIL_ERRAND) {
        exchange_resume(&client->call, caller_of(client));
        free_if_done(client);
        return;
    }
    session_deliver(&client->session, letter);
    // Asking to be called back takes four system calls, and asking the socket takes one. The
    // library wants writes in its callback because of partial sends, full sockets and HTTP/2; this
    // check covers the first two, and we never speak the third. TLS adds nothing: the library
    // keeps a write that OpenSSL could not finish, counts it as a partial send, and repeats it.
    if (letter->kind == MAIL_STATE && client->speaks == SPEAKS_WEBSOCKET &&
        !client->write_requested && !lws_send_pipe_choked(client->socket) && !write_session(client))
        set_timeout(client, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    attend(client);
    free_if_done(client);
}

// While it sends an answer, libwebsockets neither reads nor stops polling for input, so a client
// that writes or half closes during a long download keeps the thread spinning. No browser does.
static void watch_http(connection *client) {
    const SSL *encrypted = lws_get_ssl(client->socket);
    if (encrypted && SSL_in_init(encrypted))
        return;
    char byte;
    bool waiting = recv(lws_get_socket_fd(client->socket), &byte, 1, MSG_PEEK) >= 0;
    if (waiting && client->input_waited)
        set_timeout(client, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    client->input_waited = waiting;
}

static void watch_session(connection *client, double now) {
    wire_status wire = wire_status_of(lws_get_socket_fd(client->socket));
    session_note_wire(&client->session, wire.bytes_received, now);
    session_watch(&client->session, now);
}

void connection_watch_all(connection_set *set) {
    double now = clock_now();
    double gap = now - set->watched_at;
    set->watched_at = now;
    for (connection *client = set->first; client; client = client->next) {
        if (gap > LATE_WATCH_SECONDS && client->speaks == SPEAKS_WEBSOCKET)
            session_heard(&client->session, fmin(client->session.heard + gap, now));
        else if (is_unwanted(client) && now - client->accepted >= TIME_TO_CLOSE)
            dismiss(client);
        else if (client->speaks == SPEAKS_WEBSOCKET)
            watch_session(client, now);
        else if (client->speaks == SPEAKS_HTTP)
            watch_http(client);
        attend(client);
    }
}

void connection_stop_all(connection_set *set) {
    set->stopping = true;
    for (connection *client = set->first; client; client = client->next) {
        if (client->speaks == SPEAKS_WEBSOCKET)
            stop(client);
        attend(client);
    }
}
