// The sockets of one I/O thread. This is where libwebsockets' events become calls to
// http_transaction.c and, after an upgrade, to websocket.c.
#pragma once

#include "server/net/acceptor.h"
#include "server/net/socket.h"
#include "server/session/session.h"

typedef struct connection connection;

// Fill in the first four and zero the rest.
typedef struct {
    const net_context *context;
    session_context sessions;
    struct lws_vhost *vhost;
    uv_loop_t *loop;

    connection *first; // Open, or closed and not yet released by a room or a handler.
    size_t open_websockets;
    bool stopping;
    double watched_at;
    byte_buffer scratch;
} connection_set;

// For the libwebsockets context, whose user pointer is the set.
extern const struct lws_protocols connection_protocols[];

// Takes over an accepted descriptor, and its admission.
void connection_adopt(connection_set *set, const socket_mail *accepted);

// Mail from a room thread, or from an API handler.
void connection_deliver(const mail *mail);

// Call about once a second.
void connection_watch_all(connection_set *set);

// Tells every client, and any that still arrives, that the server is stopping.
void connection_stop_all(connection_set *set);
