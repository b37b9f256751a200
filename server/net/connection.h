// The sockets of one I/O thread. This is where libwebsockets' events become calls to
// http_transaction.c and, after an upgrade, to websocket.c.
#pragma once

#include "server/net/acceptor.h"
#include "server/net/websocket.h"

typedef struct connection connection;

enum { CONNECTION_FLUSH_BATCH = 64 };

// Fill in the first four and zero the rest.
typedef struct {
    const net_context *context;
    session_context sessions;
    struct lws_vhost *vhost;
    websocket_context websockets;

    connection *first, *last; // Open, or closed and not yet released by a room or a handler.
    size_t open_websockets;
    connection *unflushed[CONNECTION_FLUSH_BATCH];
    size_t unflushed_count;
    bool stopping;
    double watched_at;
    byte_buffer scratch;
} connection_set;

// For the libwebsockets context, whose user pointer is the set.
extern const struct lws_protocols connection_protocols[];

// Takes over an accepted descriptor, and its admission.
void connection_adopt(connection_set *set, const socket_mail *accepted);

// Mail from a room thread, or from an API handler. Flush before the loop goes on: each client then
// gets one write, and one system call asks which of many sockets are writable.
void connection_deliver(const mail *mail);
void connection_flush_all(connection_set *set);

// As websocket_read_round, for each.
void connection_read_round(connection_set *set, double now);

// Call about once a second. Returns how many clients stream inputs.
size_t connection_watch_all(connection_set *set);

// Tells every client, and any that still arrives, that the server is stopping.
void connection_stop_all(connection_set *set);
