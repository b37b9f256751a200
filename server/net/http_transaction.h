// HTTP on one connection: reads a request whole, gives it to the router, and writes the response.
// Then it is ready for the next. A body that is streamed goes to the handler while it is read.
//
// Each function that returns a bool returns false if the connection must close.
#pragma once

#include "server/net/request_reader.h"
#include "server/net/response_writer.h"
#include "server/runtime/worker.h"

typedef struct {
    http_response response; // First, so that it leads to its transaction.
    http_request request;
    response_writer writer;
    enum {
        TRANSACTION_IDLE,
        TRANSACTION_READING,
        TRANSACTION_IN_HANDLER, // On another thread, so this must not be freed yet.
        TRANSACTION_WRITING,
        TRANSACTION_DISCARDING, // The rest of a streamed body, after the response.
    } phase;
    double began;
    uint64_t body_received;

    // Between a flush and the end of its part, the handler waits for `part_sent`.
    bool handler_waits;
    completion part_sent;

    // A streamed body gathers in `incoming`, and changes places with `piece` when the handler asks.
    // That waits for `part_sent` too.
    bool streams, continued;
    bool handler_receives; // The handler's: its mail asks for a piece.
    bool piece_wanted;     // That mail has come.
    byte_buffer incoming, piece;

    // The owner sets these.
    struct lws *socket; // NULL once it has closed.
    const net_context *context;
    const admission *admission;
    byte_buffer *scratch; // The thread's.
    channel channel;      // For MAIL_RESPONSE.

    bool has_begun;      // Any request, on this connection.
    uint64_t bytes_read; // From the socket, by the end of the last response.
    bool input_waited;   // At the last watch, with no request begun since.
    bool must_close;     // At the next callback.
} http_transaction;

// The head of a request has arrived.
bool http_transaction_begin(http_transaction *transaction);

// The same for one with an Upgrade header. If it is a WebSocket that may open, `request` stays.
bool http_transaction_upgrade(http_transaction *transaction, char *protocol);

// A piece of the body, and its end.
bool http_transaction_read(http_transaction *transaction, const void *bytes, size_t size);
bool http_transaction_end_body(http_transaction *transaction);

// Acts on MAIL_RESPONSE: the handler has flushed, asked for a piece, or finished.
void http_transaction_resume(http_transaction *transaction);

// The socket is writable.
bool http_transaction_write(http_transaction *transaction);

// Call about once a second.
void http_transaction_watch(http_transaction *transaction);

// The socket has closed, or is now a WebSocket. Frees all, unless a handler has yet to finish.
void http_transaction_close(http_transaction *transaction);
