// One request to the API on an I/O thread: it reads the body, sends an errand off, and writes the
// answer in bounded pieces.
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
        EXCHANGE_NONE,
        EXCHANGE_READING,
        EXCHANGE_AWAY, // Another thread has the errand, so this must not be freed yet.
        EXCHANGE_WRITING,
    } phase;
    const session_context *context;
    errand *job;
    route_match match;
    head_manner manner;
    address from;
    double began;
    bool claimed, old_client, head_sent;
    byte_buffer body;
    size_t sent; // Of the errand's body.
} exchange;

// `owner` goes into the errand's channel.
int exchange_begin(exchange *call, http_caller caller, const session_context *context,
                   const char *path, void *owner);

// A piece of the body, and its end.
int exchange_read(exchange *call, const void *bytes, size_t size);
void exchange_finish_reading(exchange *call, http_caller caller);

// The errand is back. The caller's socket is NULL if the client has gone.
void exchange_resume(exchange *call, http_caller caller);

// The socket is writable. `scratch` is the thread's.
int exchange_write(exchange *call, http_caller caller, byte_buffer *scratch);

// Frees it, unless it is away.
void exchange_close(exchange *call, hub *server);
