// Turns any http_response into the bytes of HTTP/1.1, a bounded piece at a time.
#pragma once

#include "server/http/request.h"
#include "server/http/response.h"

// Zero has written nothing.
typedef struct {
    bool closing; // The connection ends with this response. It may be set at any time.
    bool head_written, chunked;
    uint64_t written, size; // Of the body, or of its current part.
} response_writer;

// Appends the next piece, which is the head too if it is the first. `last_part` is false while a
// handler has more to flush. Returns false if the response cannot be completed, which only a broken
// connection can tell the client.
bool response_write(response_writer *writer, const http_request *request,
                    const http_response *response, bool last_part, byte_buffer *out);

// Whether all of the response so far has been written.
static inline bool response_is_written(const response_writer *writer) {
    return writer->head_written && writer->written == writer->size;
}

// The handler has flushed another part, or finished.
static inline void response_begin_part(response_writer *writer, const http_response *response) {
    writer->written = 0;
    writer->size = response->body.size;
}
