// A connection after its upgrade: carries bytes from the socket to its session, and from the
// session's outbox to the socket.
//
// libwebsockets does the handshake and the writes, but the reads are ours. Whether a user has left
// or may resume depends on a close frame, and the library hides one that comes before a reset or
// while a write is half done. Only a parser that has seen every byte knows where a frame begins.
#pragma once

#include <uv.h>

#include "server/net/socket.h"
#include "server/session/session.h"

// What the WebSockets of one thread share.
typedef struct {
    uv_loop_t *loop;
    byte_buffer *scratch;
    double next_round; // INFINITY while all is read as it comes.
    size_t waiting;    // Sockets that wait for it.
} websocket_context;

typedef struct {
    websocket_context *context;
    struct lws *socket; // NULL unless it is open.
    int descriptor;     // The socket's...
    struct ssl_st *ssl; // ...and so is this, or NULL.
    uv_poll_t *reader;  // NULL once there is nothing more to read.
    bool write_requested, deadline_set;
    session session;
} websocket;

// For a session that has just been opened. Returns false if the socket must close.
bool websocket_open(websocket *websocket, struct lws *socket, websocket_context *context);

// The socket is writable. Returns false if it must close.
bool websocket_write(websocket *websocket);

// Reads what has waited for this round, and decides whether what comes now is to wait for the next.
void websocket_read_round(websocket *websocket, double now);

// Mail from the room, which may come after the socket has closed. If it returns true, call
// websocket_flush in this turn of the loop, with what poll says of the descriptor.
bool websocket_deliver(websocket *websocket, const mail *mail);
void websocket_flush(websocket *websocket, bool writable);

// Call about once a second. `stalled` is for how long the server itself has stood still, or 0.
void websocket_watch(websocket *websocket, double stalled, double now);

// Tells the client that the server is stopping.
void websocket_stop(websocket *websocket);

// libwebsockets is about to close the socket.
void websocket_close(websocket *websocket);
