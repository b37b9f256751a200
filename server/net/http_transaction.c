#include "server/net/http_transaction.h"

#include <openssl/ssl.h>
#include <strings.h>

#include "server/net/tcp_info.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// A body up to this size is read even if it is refused. Closing on unread bytes resets the
// connection, and the client may then never see why.
enum { MOST_SKIPPED_BYTES = 1 << 20 };

// Once so much of a streamed body waits for the handler, no more is read.
enum { PIECE_BYTES = 1 << 20 };

static void clear(http_transaction *transaction) {
    http_request_free(&transaction->request);
    http_response_free(&transaction->response);
    transaction->writer = (response_writer){0};
    transaction->phase = TRANSACTION_IDLE;
    transaction->body_received = 0;
    transaction->streams = transaction->continued = false;
    buffer_free(&transaction->incoming);
    buffer_free(&transaction->piece);
}

static bool awaits_stream(const http_transaction *transaction) {
    return transaction->streams && transaction->body_received < transaction->request.length;
}

static void offer_piece(http_transaction *transaction) {
    bool expects_more = transaction->socket && awaits_stream(transaction);
    if (!transaction->piece_wanted || (expects_more && transaction->incoming.size < PIECE_BYTES))
        return;
    byte_buffer emptied = transaction->piece;
    buffer_clear(&emptied);
    transaction->piece = transaction->incoming;
    transaction->incoming = emptied;
    transaction->piece_wanted = false;
    completion_signal(&transaction->part_sent);
}

static void wake_handler(http_transaction *transaction) {
    transaction->phase = TRANSACTION_IN_HANDLER;
    completion_signal(&transaction->part_sent);
}

void http_transaction_close(http_transaction *transaction) {
    transaction->socket = NULL;
    transaction->response.abandoned = true;
    offer_piece(transaction);
    if (transaction->phase == TRANSACTION_WRITING && transaction->handler_waits)
        wake_handler(transaction);
    if (transaction->phase != TRANSACTION_IN_HANDLER)
        clear(transaction);
}

// ---- On the handler's thread

static void hand_back(http_response *response) {
    http_transaction *transaction = (http_transaction *)response;
    mailbox_post(&transaction->context->io_mailboxes[transaction->channel.io_thread], MAIL_RESPONSE,
                 &transaction->channel, NULL, 0);
}

static bool flush(http_response *response) {
    http_transaction *transaction = (http_transaction *)response;
    memory_require(!response->body.failed);
    response->in_parts = true;
    if (http_method_is(&transaction->request, "HEAD"))
        return false;
    transaction->handler_waits = true;
    hand_back(response);
    completion_wait(&transaction->part_sent);
    transaction->handler_waits = false;
    buffer_clear(&response->body);
    return !response->abandoned;
}

static const byte_buffer *receive(http_response *response) {
    http_transaction *transaction = (http_transaction *)response;
    transaction->handler_receives = true;
    hand_back(response);
    completion_wait(&transaction->part_sent);
    transaction->handler_receives = false;
    return response->abandoned ? NULL : &transaction->piece;
}

// ---- The response

// If the client waits for that.
static bool send_continue(http_transaction *transaction) {
    static const char LINE[] = "HTTP/1.1 100 Continue\r\n\r\n";
    uint8_t bytes[LWS_PRE + sizeof LINE];
    memcpy(bytes + LWS_PRE, LINE, sizeof LINE);
    return strcasecmp(transaction->request.headers[HEADER_EXPECT], "100-continue") != 0 ||
           lws_write(transaction->socket, bytes + LWS_PRE, strlen(LINE), LWS_WRITE_HTTP_HEADERS) >=
               0;
}

static bool await_writable(struct lws *socket) {
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    lws_callback_on_writable(socket);
    return true;
}

static bool write_piece(http_transaction *transaction) {
    byte_buffer *out = transaction->scratch;
    buffer_clear(out);
    memory_extend(out, LWS_PRE);
    uint64_t before = transaction->writer.written;
    if (!response_write(&transaction->writer, &transaction->request, &transaction->response,
                        !transaction->handler_waits, out))
        return false;
    if (transaction->response.source != BODY_IN_BUFFER)
        counters_add(&transaction->context->metrics->io[transaction->channel.io_thread],
                     COUNTER_FILE_BYTES, transaction->writer.written - before);
    return out->size == LWS_PRE || lws_write(transaction->socket, out->bytes + LWS_PRE,
                                             out->size - LWS_PRE, LWS_WRITE_HTTP) >= 0;
}

// Closing on unread bytes resets the connection, and the client might never see the refusal. So
// they are read for a moment longer.
static bool linger(http_transaction *transaction) {
    transaction->phase = TRANSACTION_DISCARDING;
    transaction->began = clock_now();
    http_response_free(&transaction->response);
    lws_set_timeout(transaction->socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_TO_CLOSE);
    return shutdown(lws_get_socket_fd(transaction->socket), SHUT_WR) == 0;
}

static bool finish(http_transaction *transaction) {
    if (awaits_stream(transaction))
        return linger(transaction);
    bool closing = transaction->writer.closing;
    clear(transaction);
    if (closing)
        return false;
    // Where the kernel keeps no count, is_pipelined could not tell.
    transaction->bytes_read = tcp_bytes_read(lws_get_socket_fd(transaction->socket));
    return transaction->bytes_read && lws_http_transaction_completed(transaction->socket) == 0;
}

bool http_transaction_write(http_transaction *transaction) {
    struct lws *socket = transaction->socket;
    if (transaction->must_close || transaction->phase != TRANSACTION_WRITING)
        return !transaction->must_close;
    if (!lws_partial_buffered(socket) && !write_piece(transaction))
        return false;
    if (lws_partial_buffered(socket) || !response_is_written(&transaction->writer))
        return await_writable(socket);
    if (!transaction->handler_waits)
        return finish(transaction);
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    wake_handler(transaction);
    return true;
}

static void read_for_handler(http_transaction *transaction) {
    transaction->piece_wanted = true;
    offer_piece(transaction);
    if (!transaction->socket || !awaits_stream(transaction))
        return;
    lws_rx_flow_control(transaction->socket, 1);
    if (!transaction->continued && !send_continue(transaction))
        socket_abort(transaction->socket);
    transaction->continued = true;
}

void http_transaction_resume(http_transaction *transaction) {
    if (transaction->handler_receives) {
        read_for_handler(transaction);
        return;
    }
    transaction->writer.closing |= awaits_stream(transaction);
    transaction->phase = TRANSACTION_WRITING;
    if (!transaction->socket) {
        http_transaction_close(transaction);
        return;
    }
    response_begin_part(&transaction->writer, &transaction->response);
    lws_rx_flow_control(transaction->socket, 1);
    if (!http_transaction_write(transaction)) {
        transaction->must_close = true;
        await_writable(transaction->socket);
    }
}

// ---- The request

// libwebsockets 4.3 drops a connection on which it reads the next request before this one is
// answered. So a response is written at once, and nothing is read while a handler works on it.
static bool answer(http_transaction *transaction) {
    http_response *response = &transaction->response;
    response->flush = flush;
    response->receive = receive;
    response->finish = hand_back;
    completion_init(&transaction->part_sent);
    if (router_answer(&transaction->context->router, &transaction->request, response)) {
        transaction->phase = TRANSACTION_WRITING;
        transaction->writer.closing |= awaits_stream(transaction);
        return http_transaction_write(transaction);
    }
    transaction->phase = TRANSACTION_IN_HANDLER;
    lws_set_timeout(transaction->socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    return awaits_stream(transaction) || lws_rx_flow_control(transaction->socket, 0) == 0;
}

bool http_transaction_end_body(http_transaction *transaction) {
    if (transaction->phase == TRANSACTION_READING)
        return answer(transaction);
    // Baking has a time limit of its own.
    if (transaction->streams && transaction->phase == TRANSACTION_IN_HANDLER)
        lws_set_timeout(transaction->socket, NO_PENDING_TIMEOUT, 0);
    return transaction->phase != TRANSACTION_DISCARDING;
}

static bool read_stream(http_transaction *transaction, const void *bytes, size_t size) {
    uint64_t left = transaction->request.length - transaction->body_received;
    size_t taken = size < left ? size : (size_t)left;
    transaction->body_received += taken;
    transaction->writer.closing |= taken < size;
    transaction->input_waited = false;
    double spent = clock_now() - transaction->began;
    if (transaction->phase != TRANSACTION_IN_HANDLER)
        return transaction->phase != TRANSACTION_DISCARDING || spent < TIME_TO_CLOSE;
    memory_append(&transaction->incoming, bytes, taken);
    offer_piece(transaction);
    bool pauses = !awaits_stream(transaction) || transaction->incoming.size >= PIECE_BYTES;
    return spent < TIME_FOR_UPLOAD && (!pauses || lws_rx_flow_control(transaction->socket, 0) == 0);
}

bool http_transaction_read(http_transaction *transaction, const void *bytes, size_t size) {
    if (transaction->streams)
        return read_stream(transaction, bytes, size);
    http_request *request = &transaction->request;
    bool reading = transaction->phase == TRANSACTION_READING;
    uint64_t left = reading ? request->length - transaction->body_received : 0;
    size_t taken = size < left ? size : (size_t)left;
    transaction->body_received += taken;
    if (taken && request->length <= LIMIT_BODY_BYTES)
        memcpy(memory_extend(&request->body, taken), bytes, taken);
    if (taken < size) { // libwebsockets 4.3 takes what follows a body for more of it.
        transaction->writer.closing = true;
        return http_transaction_end_body(transaction);
    }
    // The library's own time-out starts again with each piece.
    return !reading || clock_now() - transaction->began < TIME_FOR_PIECE;
}

// Whether libwebsockets will read a body. After a POST, a PUT or a PATCH with no Content-Length it
// takes whatever follows for one.
static bool library_expects_body(const http_request *request) {
    const char *length = request->headers[HEADER_CONTENT_LENGTH];
    return *length ? strcmp(length, "0") != 0
                   : http_method_is(request, "POST") || http_method_is(request, "PUT") ||
                         http_method_is(request, "PATCH");
}

// Whether the whole head had been read by the end of the last response, and so has waited in
// libwebsockets' buffer. The kernel's count tells: the library has read nothing since, unless it is
// the one byte that stands for a half close.
static bool is_pipelined(const http_transaction *transaction) {
    return transaction->bytes_read &&
           tcp_bytes_read(lws_get_socket_fd(transaction->socket)) <= transaction->bytes_read + 1;
}

static bool read_head(http_transaction *transaction) {
    if (transaction->phase != TRANSACTION_IDLE)
        return false;
    clear(transaction);
    request_read_head(transaction->socket, transaction->context->limits, transaction->admission,
                      &transaction->request);
    transaction->has_begun = true;
    transaction->input_waited = false;
    return true;
}

bool http_transaction_begin(http_transaction *transaction) {
    const http_request *request = &transaction->request;
    if (!read_head(transaction))
        return false;
    // The library would take a pipelined request's own head for its body, and then loop for ever or
    // read memory that it has freed. So such a connection is closed, as HTTP allows.
    bool has_body = library_expects_body(request);
    if (has_body && is_pipelined(transaction))
        return false;
    transaction->began = clock_now();
    transaction->streams = !request->length_unknown && router_streams_body(request);
    bool unread = request->length_unknown || (has_body && !request->length) ||
                  (request->length > MOST_SKIPPED_BYTES && !transaction->streams);
    transaction->writer.closing = unread || request->refusal.code;
    if (unread || !has_body || transaction->streams)
        return answer(transaction);
    transaction->phase = TRANSACTION_READING;
    return send_continue(transaction);
}

bool http_transaction_upgrade(http_transaction *transaction, char *protocol) {
    if (!read_head(transaction))
        return false;
    const char *offered = transaction->request.headers[HEADER_UPGRADE];
    if (strcasecmp(offered, "h2c") == 0) {
        // Some clients offer it with every request. With the offer blanked, libwebsockets carries
        // on in HTTP/1.1; it has no other way to decline.
        *protocol = '\0';
        return true;
    }
    if (strcasecmp(offered, "websocket") != 0) // The library has answered that itself.
        return false;
    if (router_accepts_websocket(&transaction->context->router, &transaction->request,
                                 &transaction->response))
        return true;
    write_piece(transaction);
    return false;
}

// While it sends a response, libwebsockets 4.1 neither reads nor stops polling for input, so a
// client that writes or half closes during a long download keeps the thread spinning. No browser
// does.
void http_transaction_watch(http_transaction *transaction) {
    const SSL *ssl = lws_get_ssl(transaction->socket);
    if ((ssl && SSL_in_init(ssl)) || awaits_stream(transaction))
        return;
    char byte;
    bool waiting = recv(lws_get_socket_fd(transaction->socket), &byte, 1, MSG_PEEK) >= 0;
    if (waiting && transaction->input_waited)
        socket_abort(transaction->socket);
    transaction->input_waited = waiting;
}
