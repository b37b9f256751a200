// The answer to an HTTP request, as its handler fills it in.
#pragma once

#include "base/buffer.h"
#include "proto/fault.h"

typedef struct http_response {
    plain_fault fault;        // If it has a code, that is the answer, and the rest does not count.
    bool created;             // The status is then 201; otherwise 200, or 204 with no body.
    const char *content_type; // NULL is JSON.
    char filename[PROTO_MAX_ROOM_NAME + sizeof "-events.csv"]; // For a browser to save it as.
    uint64_t length; // Of a body that is sent in parts; 0 if that is not known.
    byte_buffer body;

    // Sends the body so far as one part, waits until the client has taken that, and empties it.
    // Returns false if the client wants no more.
    bool (*flush)(struct http_response *response);
} http_response;
