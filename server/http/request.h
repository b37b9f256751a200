// An HTTP request, as net/request_reader.c has read it. Zero is an empty one.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "proto/fault.h"
#include "server/runtime/address.h"

typedef enum {
    HEADER_ACCEPT_ENCODING,
    HEADER_AUTHORIZATION,
    HEADER_CONTENT_LENGTH,
    HEADER_EXPECT,
    HEADER_HOST,
    HEADER_IF_NONE_MATCH,
    HEADER_IF_RANGE,
    HEADER_ORIGIN,
    HEADER_RANGE,
    HEADER_SUBPROTOCOLS,
    HEADER_TRANSFER_ENCODING,
    HEADER_UPGRADE,
    HEADER_X_FORWARDED_FOR,
    HEADER_X_FORWARDED_HOST,
    HEADER_COUNT,
} http_header;

typedef struct {
    const char *method;
    char *path;                  // Decoded.
    byte_buffer query;           // Decoded. Each NAME=VALUE, or bare name, ends in a NUL.
    char *headers[HEADER_COUNT]; // "" for one that is absent.
    bool is_http_1_0;
    bool proxied; // It has one of the headers that proxies add.
    bool encrypted;
    address client;      // Behind any trusted proxies.
    plain_fault refusal; // Has a code if the connection is over a limit.

    bool length_unknown; // It has a body, but no Content-Length that is a number.
    uint64_t length;
    byte_buffer body; // Empty if `length` is over LIMIT_BODY_BYTES, or if it is streamed.
} http_request;

static inline bool http_method_is(const http_request *request, const char *method) {
    return strcmp(request->method, method) == 0;
}

// The argument after the one that `previous` points into, or the first for NULL. NULL at the end.
static inline const char *http_next_argument(const byte_buffer *query, const char *previous) {
    const char *start = (const char *)query->bytes;
    size_t at = previous ? (size_t)(previous - start) + strlen(previous) + 1 : 0;
    return at < query->size ? start + at : NULL;
}

static inline void http_request_free(http_request *request) {
    free(request->path);
    for (size_t i = 0; i < HEADER_COUNT; i++)
        free(request->headers[i]);
    buffer_free(&request->query);
    buffer_free(&request->body);
    *request = (http_request){0};
}
