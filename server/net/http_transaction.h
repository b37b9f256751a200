// One request to the API on an I/O thread: it reads the request, submits it to a handler, and
// writes the response in bounded pieces.
//
// The functions that return an int are called from libwebsockets' callback, and return what it
// should.
#pragma once

#include "server/http/api/api.h"
#include "server/http/router.h"
#include "server/net/head.h"
#include "server/session/session.h"

// Zero is none.
typedef struct {
    http_response response; // First, so that it leads to its transaction.
    enum {
        HTTP_TRANSACTION_NONE,
        HTTP_TRANSACTION_READING,
        HTTP_TRANSACTION_AWAY, // Its handler is running, so this must not be freed yet.
        HTTP_TRANSACTION_WRITING,
    } phase;
    channel channel; // For MAIL_RESPONSE.
    mailbox *mailbox;
    http_request request;
    route_match match;
    api_caller bearer;
    head_manner manner;
    address from;
    double began;
    bool claimed, old_client, head_sent;
    size_t sent; // Of the response's body.

    // Between a flush and the end of its part, the handler waits for `part_sent`.
    bool handler_waits, abandoned;
    completion part_sent;
} http_transaction;

// `owner` goes into its channel.
int http_transaction_begin(http_transaction *call, http_caller caller,
                           const session_context *context, const char *path, void *owner);

// A piece of the body, and its end.
int http_transaction_read(http_transaction *call, const void *bytes, size_t size);
void http_transaction_finish_reading(http_transaction *call, http_caller caller);

// Acts on MAIL_RESPONSE. The caller's socket is NULL if the client has gone.
void http_transaction_resume(http_transaction *call, http_caller caller);

// The socket is writable. `scratch` is the thread's.
int http_transaction_write(http_transaction *call, http_caller caller, byte_buffer *scratch);

// Frees it, unless its handler has yet to end. MAIL_RESPONSE then says when it has.
void http_transaction_close(http_transaction *call, server *server);
