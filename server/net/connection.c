#include "server/net/connection.h"

#include <poll.h>

#include "server/net/http_transaction.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// Watches this far apart mean that the server itself has stood still, which is no client's silence.
#define LATE_WATCH_SECONDS 2.0

struct connection {
    connection_set *set;
    connection *next, *previous;
    struct lws *socket; // NULL once libwebsockets has let go of it.
    admission admission;
    double accepted;
    bool evicted, unflushed;
    http_transaction http;
    websocket websocket;
};

static void free_if_done(connection *connection) {
    if (connection->socket || connection->websocket.session.room_has_channel ||
        connection->http.phase == TRANSACTION_IN_HANDLER)
        return;
    connection_set *set = connection->set;
    *(connection->previous ? &connection->previous->next : &set->first) = connection->next;
    *(connection->next ? &connection->next->previous : &set->last) = connection->previous;
    session_free(&connection->websocket.session);
    free(connection);
}

static bool open_websocket(connection *connection) {
    connection_set *set = connection->set;
    admission *admission = &connection->admission;
    websocket *websocket = &connection->websocket;
    const http_request *request = &connection->http.request;
    connection_limits_assign(set->context->limits, admission, request->client);
    session_open(&websocket->session, &set->sessions, request->path + strlen(ROUTER_ROOMS),
                 (codec)lws_get_protocol(connection->socket)->id, admission->from, connection,
                 clock_now());
    http_transaction_close(&connection->http);
    if (admission->refusal) {
        plain_fault fault = connection_limits_fault(set->context->limits, admission);
        session_fail(&websocket->session, fault.code, fault.message);
    }
    set->open_websockets++;
    if (!websocket_open(websocket, connection->socket, &set->websockets))
        return false;
    if (set->stopping)
        websocket_stop(websocket);
    return true;
}

static void on_closed(connection *connection) {
    http_transaction_close(&connection->http);
    if (!connection->websocket.socket)
        return;
    connection->set->open_websockets--;
    websocket_close(&connection->websocket);
}

static void on_destroyed(connection *connection) {
    on_closed(connection);
    lws_set_opaque_user_data(connection->socket, NULL);
    connection->socket = NULL;
    connection_limits_leave(connection->set->context->limits, &connection->admission);
    free_if_done(connection);
}

// Returns false if the connection must close.
static bool handle_event(connection *connection, enum lws_callback_reasons reason, void *in,
                         size_t size) {
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return http_transaction_begin(&connection->http);
    case LWS_CALLBACK_HTTP_BODY:
        return http_transaction_read(&connection->http, in, size);
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return http_transaction_end_body(&connection->http);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return http_transaction_write(&connection->http);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_transaction_upgrade(&connection->http, in);
    case LWS_CALLBACK_ESTABLISHED:
        return open_websocket(connection);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_write(&connection->websocket);
    case LWS_CALLBACK_RAW_ADOPT:               // A CONNECT request.
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: // The answer to a refusal. We read any other.
        return false;
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_CLOSED:
        on_closed(connection);
        return true;
    case LWS_CALLBACK_WSI_DESTROY:
        on_destroyed(connection);
        return true;
    default:
        return true;
    }
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        const connection_set *set = lws_context_user(lws_get_context(socket));
        return tls_configure(set->context->tls, user) ? 0 : -1;
    }
    connection *connection = socket ? lws_get_opaque_user_data(socket) : NULL;
    return !connection || handle_event(connection, reason, in, size) ? 0 : -1;
}

// A write is cut at tx_packet_size, so that lies above anything that is written. The library reads
// only a WebSocket that is being refused, so its buffer is small.
const struct lws_protocols connection_protocols[] = {
    {PROTO_PLAIN, on_event, .rx_buffer_size = 1024, .id = CODEC_PLAIN, .tx_packet_size = 1 << 26},
    {PROTO_PACKED, on_event, .rx_buffer_size = 1024, .id = CODEC_PACKED, .tx_packet_size = 1 << 26},
    {0},
};

// Whether it is over a limit, and has no request to the API under way.
static bool may_evict(const connection *connection) {
    return connection->socket && connection->admission.refusal &&
           !connection->http.response.quota && !connection->evicted;
}

static void evict(connection *connection) {
    connection->evicted = true;
    if (!connection->http.has_begun)
        acceptor_refuse(connection->set->context, lws_get_socket_fd(connection->socket),
                        &connection->admission);
    socket_abort(connection->socket);
}

// The newest come first in the list, and none waits for eviction much longer than TIME_TO_CLOSE.
static void evict_oldest(connection_set *set) {
    connection *oldest = NULL;
    double since = clock_now() - 2 * TIME_TO_CLOSE;
    for (connection *each = set->first; each && each->accepted > since; each = each->next)
        oldest = may_evict(each) && each->admission.in_reserve ? each : oldest;
    if (oldest)
        evict(oldest);
}

void connection_adopt(connection_set *set, const socket_mail *accepted) {
    if (accepted->admission.evicts)
        evict_oldest(set);
    // It closes the descriptor if it fails.
    struct lws *socket = lws_adopt_socket_vhost(set->vhost, accepted->descriptor);
    if (!socket) {
        connection_limits_leave(set->context->limits, &accepted->admission);
        return;
    }
    connection *connection = memory_zeroed(1, sizeof *connection);
    *connection = (struct connection){
        .set = set,
        .next = set->first,
        .socket = socket,
        .admission = accepted->admission,
        .accepted = clock_now(),
        .http = {.socket = socket,
                 .context = set->context,
                 .admission = &connection->admission,
                 .scratch = &set->scratch,
                 .channel = {.io_thread = set->sessions.io_thread, .owner = connection}}};
    *(set->first ? &set->first->previous : &set->last) = connection;
    set->first = connection;
    lws_set_opaque_user_data(socket, connection);
    socket_close_in(socket, TIME_FOR_REQUEST);
}

void connection_deliver(const mail *mail) {
    connection *connection = mail->channel->owner;
    // Later mail could take the place of a state that the client has had no chance to read.
    if (connection->unflushed && connection->websocket.session.outbox.state.snapshot)
        connection_flush_all(connection->set);
    if (mail->kind == MAIL_RESPONSE) {
        http_transaction_resume(&connection->http);
    } else if (websocket_deliver(&connection->websocket, mail) && !connection->unflushed) {
        connection_set *set = connection->set;
        connection->unflushed = true;
        set->unflushed[set->unflushed_count++] = connection;
        if (set->unflushed_count == CONNECTION_FLUSH_BATCH)
            connection_flush_all(set);
    }
    free_if_done(connection);
}

void connection_flush_all(connection_set *set) {
    size_t count = set->unflushed_count;
    if (count == 0)
        return;
    struct pollfd sockets[CONNECTION_FLUSH_BATCH];
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){set->unflushed[i]->websocket.descriptor, POLLOUT, 0};
    poll(sockets, count, 0);
    for (size_t i = 0; i < count; i++) {
        set->unflushed[i]->unflushed = false;
        websocket_flush(&set->unflushed[i]->websocket, sockets[i].revents == POLLOUT);
    }
    set->unflushed_count = 0;
}

// The oldest first, which is the order of their states: nobody then waits for all of both.
void connection_read_round(connection_set *set, double now) {
    for (connection *connection = set->last; connection; connection = connection->previous)
        if (connection->websocket.socket)
            websocket_read_round(&connection->websocket, now);
}

size_t connection_watch_all(connection_set *set) {
    double now = clock_now();
    double gap = now - set->watched_at;
    set->watched_at = now;
    size_t streams = 0;
    for (connection *connection = set->first; connection; connection = connection->next) {
        if (may_evict(connection) && now - connection->accepted >= TIME_TO_CLOSE) {
            evict(connection);
        } else if (connection->websocket.socket) {
            websocket_watch(&connection->websocket, gap > LATE_WATCH_SECONDS ? gap : 0, now);
            streams += urgency_is_streaming(&connection->websocket.session.urgency, now);
        } else if (connection->http.socket) {
            http_transaction_watch(&connection->http);
        }
    }
    return streams;
}

void connection_stop_all(connection_set *set) {
    set->stopping = true;
    for (connection *connection = set->first; connection; connection = connection->next)
        if (connection->websocket.socket)
            websocket_stop(&connection->websocket);
}
