#include "server/net/response_writer.h"

#include <inttypes.h>
#include <unistd.h>

#include "server/runtime/memory.h"

// A piece takes some tens of microseconds, so a response never holds up anyone's state.
enum { PIECE_BYTES = 64 << 10 };

static void write_head(response_writer *writer, const http_request *request,
                       const http_response *response, byte_buffer *out) {
    bool in_buffer = response->source == BODY_IN_BUFFER;
    uint64_t length = in_buffer && !response->in_parts ? response->body.size : response->length;
    bool unsized = response->in_parts && !length;
    bool has_body = !http_method_is(request, "HEAD") && response->status != 304;
    writer->head_written = true;
    writer->size = !has_body ? 0 : in_buffer ? response->body.size : length;
    writer->chunked = unsized && !request->is_http_1_0 && has_body;
    writer->closing |= response->closing || (unsized && request->is_http_1_0);

    // A page's address may have a token in it, which must not go out as a referrer.
    memory_print(
        out, "HTTP/1.1 %s\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n",
        http_status_text(response->status));
    if (response->status != 204)
        memory_print(out, "Content-Type: %s\r\n", response->content_type);
    if (response->status != 204 && !unsized)
        memory_print(out, "Content-Length: %" PRIu64 "\r\n", length);
    else if (unsized && !request->is_http_1_0)
        memory_print(out, "Transfer-Encoding: chunked\r\n");
    memory_append(out, response->headers.bytes, response->headers.size);
    memory_print(out, "%s\r\n", writer->closing ? "Connection: close\r\n" : "");
}

static bool copy_body(const http_response *response, uint64_t at, size_t size, byte_buffer *out) {
    void *piece = memory_extend(out, size);
    if (response->source == BODY_ON_DISK) // It may have shrunk.
        return pread(response->file, piece, size, (off_t)(response->offset + at)) == (ssize_t)size;
    const uint8_t *bytes =
        response->source == BODY_IN_MEMORY ? response->memory : response->body.bytes;
    memcpy(piece, bytes + response->offset + at, size);
    return true;
}

bool response_write(response_writer *writer, const http_request *request,
                    const http_response *response, bool last_part, byte_buffer *out) {
    if (response->in_parts && response->fault.code)
        return false;
    if (!writer->head_written)
        write_head(writer, request, response, out);
    uint64_t left = writer->size - writer->written;
    size_t size = left < PIECE_BYTES ? (size_t)left : PIECE_BYTES;
    if (size) {
        if (writer->chunked)
            memory_print(out, "%zx\r\n", size);
        if (!copy_body(response, writer->written, size, out))
            return false;
        if (writer->chunked)
            memory_print(out, "\r\n");
        writer->written += size;
    }
    if (writer->chunked && size == left && last_part) {
        memory_print(out, "0\r\n\r\n");
        writer->chunked = false;
    }
    return true;
}
