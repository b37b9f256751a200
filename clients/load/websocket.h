// The client's side of RFC 6455, as bytes in and bytes out.
//
// libwebsockets carries these bytes as a raw socket. Its own WebSocket client parses a payload one
// byte at a time, which in a full room costs more than everything else in this program together.
#pragma once

#include "base/buffer.h"
#include "clients/load/bot/rng.h"
#include "proto/ws_frame.h"

enum { WEBSOCKET_MAX_MESSAGE = 64 << 20 };

// Zero, with `rng` seeded, is a connection that has sent nothing yet.
typedef struct {
    rng rng; // For the handshake's key and the masks.
    bool open;
    char accept[32]; // What the server must answer to the key.
    const char *protocol;

    uint8_t *unread, *end; // Of the bytes last fed.
    ws_parser parser;
    byte_buffer held; // The start of the response or of a message, whose rest has yet to come.
    char why[96];
} websocket;

typedef enum {
    WEBSOCKET_WAITING, // All that was fed has been read.
    WEBSOCKET_OPENED,
    WEBSOCKET_MESSAGE, // A whole binary message, in `bytes`.
    WEBSOCKET_PING,    // To be answered with the same `bytes`.
    WEBSOCKET_CLOSED,  // This and the next end the connection, and set its `why`.
    WEBSOCKET_BROKEN,
} websocket_event;

typedef struct {
    websocket_event event;
    const uint8_t *bytes; // Valid until the next call.
    size_t size;
} websocket_item;

// Appends the opening handshake. `protocol` must outlive the connection.
void websocket_request(websocket *websocket, byte_buffer *out, const char *host, const char *path,
                       const char *protocol);

// Appends one frame.
void websocket_send(websocket *websocket, byte_buffer *out, ws_opcode opcode, const void *bytes,
                    size_t size);

// Takes received bytes, which must last until websocket_next is WEBSOCKET_WAITING or has ended.
void websocket_feed(websocket *websocket, void *bytes, size_t size);
websocket_item websocket_next(websocket *websocket);

void websocket_free(websocket *websocket);
