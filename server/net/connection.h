// The sockets of one I/O thread. This is where libwebsockets' events become calls to HTTP and to
// sessions, and where their output is written.
#pragma once

#include <libwebsockets.h>

#include "server/server.h"
#include "server/session/session.h"

typedef struct connection connection;

// Fill in the first four and zero the rest.
typedef struct {
    server *server;
    session_context sessions;
    struct lws_vhost *host;
    uv_loop_t *loop;

    connection *first;    // Open, or closed and not yet released by its room thread.
    size_t open_sessions; // WebSockets that have yet to close.
    bool stopping;
    double watched_at;
    byte_buffer scratch;
} connection_set;

// For the libwebsockets context, whose user pointer is the server.
extern const struct lws_protocols connection_protocols[];

// Takes over an accepted descriptor, and its pass.
void connection_adopt(connection_set *set, const socket_mail *accepted);

// Mail from a room thread, or from the API.
void connection_deliver(const mail *mail);

// Call about once a second.
void connection_watch_all(connection_set *set);

// Tells every client, and any that still arrives, that the server is stopping.
void connection_stop_all(connection_set *set);
