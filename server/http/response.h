// The answer to an HTTP request, as the router or a handler fills it in, for
// net/response_writer.c to write. Zero is an empty one.
#pragma once

#include "proto/fault.h"
#include "server/http/api/quota.h"
#include "server/runtime/memory.h"
#include "server/storage/served_scene.h"

typedef struct http_response {
    int status;
    bool closing;          // The connection ends with it.
    atomic_bool abandoned; // The client has gone.
    const char *content_type;
    byte_buffer headers; // Others, each with its CR LF.

    // The body is in `body`, unless it is a static file of `length` bytes.
    byte_buffer body;
    enum { BODY_IN_BUFFER, BODY_IN_MEMORY, BODY_ON_DISK } source;
    int file;
    const uint8_t *memory;
    const served_scene *scene; // If that is a scene's: a reference to it.
    uint64_t offset;           // In the file, or the memory.
    uint64_t length;           // Also of a body that is sent in parts, or 0 if that is not known.

    // For the API's handlers.
    plain_fault fault; // If it has a code, that is the answer, and the rest does not count.
    char *message;     // If not NULL: the whole of the fault's message, which it owns.
    bool created;      // The status is then 201; otherwise 200, or 204 with no body.
    bool in_parts;     // It has been flushed.
    quota *quota;      // If not NULL, the request counts against it until this is freed.

    // Sends the body so far as one part, waits until the client has taken that, and empties it.
    // Returns false if the client wants no more.
    bool (*flush)(struct http_response *response);
    // Only if router_streams_body: waits for the next piece of the request's body, which lasts
    // until the next call. It is empty at the end, and NULL if the client has gone before that.
    const byte_buffer *(*receive)(struct http_response *response);
    // Hands it back from the handler's thread, complete.
    void (*finish)(struct http_response *response);
} http_response;

void http_response_free(http_response *response);

// `format` is a literal with no CR LF.
#define http_add_header(response, format, ...)                                                     \
    memory_print(&(response)->headers, format "\r\n", ##__VA_ARGS__)

// A short answer in plain text, which is not to be cached.
void http_set_text(http_response *response, int status, const char *text);

// Sets the status for an error, and any header that this calls for. A client that is over a rate
// is told to wait `retry_seconds`.
void http_set_error_status(http_response *response, error_code code, int retry_seconds);

// As fault_set, for a message that may be too long for a fault.
void http_set_long_fault(http_response *response, error_code code, const char *message);

int http_status_of(error_code code);
const char *http_status_text(int status);
