// One request to the API on an I/O thread: it reads the body, sends an API request off, and writes
// the answer in bounded pieces.
//
// The functions that return an int are called from libwebsockets' callback, and return what it
// should.
#pragma once

#include "server/http/router.h"
#include "server/net/head.h"
#include "server/session/session.h"

// Zero is none.
typedef struct {
    enum {
        HTTP_TRANSACTION_NONE,
        HTTP_TRANSACTION_READING,
        HTTP_TRANSACTION_AWAY, // Another thread has the API request, so this must not be freed yet.
        HTTP_TRANSACTION_WRITING,
    } phase;
    const session_context *context;
    api_request *job;
    route_match match;
    head_manner manner;
    address from;
    double began;
    bool claimed, old_client, head_sent;
    byte_buffer body;
    size_t sent; // Of the API request's body.
} http_transaction;

// `owner` goes into the API request's channel.
int http_transaction_begin(http_transaction *call, http_caller caller,
                           const session_context *context, const char *path, void *owner);

// A piece of the body, and its end.
int http_transaction_read(http_transaction *call, const void *bytes, size_t size);
void http_transaction_finish_reading(http_transaction *call, http_caller caller);

// The API request is back. The caller's socket is NULL if the client has gone.
void http_transaction_resume(http_transaction *call, http_caller caller);

// The socket is writable. `scratch` is the thread's.
int http_transaction_write(http_transaction *call, http_caller caller, byte_buffer *scratch);

// Frees it, unless it is away.
void http_transaction_close(http_transaction *call, server *server);
