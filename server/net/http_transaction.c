#include "server/net/http_transaction.h"

#include <stdlib.h>
#include <string.h>

#include "server/http/api/access.h"
#include "server/http/api/describe.h"

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

// A piece takes some tens of microseconds, so an answer never holds up anyone's state.
enum { PIECE_BYTES = 64 << 10 };

// A body up to this size is read even if it is refused. Closing on unread bytes resets the
// connection, and the client may then never see why.
enum { MOST_SKIPPED_BYTES = 1 << 20 };

static void wake_handler(http_transaction *call) {
    call->phase = HTTP_TRANSACTION_AWAY;
    completion_signal(&call->part_sent);
}

void http_transaction_close(http_transaction *call, server *server) {
    if (call->phase == HTTP_TRANSACTION_WRITING && call->handler_waits) {
        call->abandoned = true;
        wake_handler(call);
    }
    if (call->phase == HTTP_TRANSACTION_AWAY)
        return;
    if (call->claimed)
        quota_release(&server->api.quota);
    buffer_free(&call->request.query);
    buffer_free(&call->request.body);
    buffer_free(&call->response.body);
    *call = (http_transaction){0};
}

// ---- On the handler's thread

static void hand_back(http_response *response) {
    http_transaction *call = (http_transaction *)response;
    mailbox_post(call->mailbox, MAIL_RESPONSE, &call->channel, NULL, 0);
}

static bool flush(http_response *response) {
    http_transaction *call = (http_transaction *)response;
    memory_require(!response->body.failed);
    call->manner.in_parts = true;
    if (call->manner.bodiless)
        return false;
    call->handler_waits = true;
    hand_back(response);
    completion_wait(&call->part_sent);
    call->handler_waits = false;
    buffer_clear(&response->body);
    return !call->abandoned;
}

// ---- The answer

static int await_writable(struct lws *socket) {
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    lws_callback_on_writable(socket);
    return 0;
}

static void begin_answer(http_transaction *call, http_caller caller) {
    http_response *response = &call->response;
    if (response->fault.code) {
        refusal_record(&caller.server->counts, response->fault.code, response->fault.message,
                       call->from, call->match.path.room);
        buffer_free(&response->body);
        *response = (http_response){.fault = response->fault};
        describe_write(describe_fault(&response->fault), &response->body);
    }
    bool unsized = call->manner.in_parts && !response->length;
    call->manner.chunked = unsized && !call->old_client;
    call->manner.closing |= unsized && call->old_client;
    call->phase = HTTP_TRANSACTION_WRITING;
    await_writable(caller.socket);
}

void http_transaction_resume(http_transaction *call, http_caller caller) {
    call->phase = HTTP_TRANSACTION_WRITING;
    if (!caller.socket)
        http_transaction_close(call, caller.server);
    else if (call->head_sent)
        await_writable(caller.socket);
    else
        begin_answer(call, caller);
}

static void append_text(byte_buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

static bool write_piece(http_transaction *call, struct lws *socket, byte_buffer *scratch) {
    const byte_buffer *body = &call->response.body;
    size_t left = body->size - call->sent;
    size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
    bool framed = call->manner.chunked && size;
    char length[sizeof "ffffffffffffffff\r\n"];
    snprintf(length, sizeof length, "%zx\r\n", size);
    buffer_clear(scratch);
    memory_extend(scratch, LWS_PRE);
    append_text(scratch, framed ? length : "");
    buffer_append(scratch, body->bytes + call->sent, size);
    append_text(scratch, framed ? "\r\n" : "");
    append_text(scratch,
                call->manner.chunked && size == left && !call->handler_waits ? "0\r\n\r\n" : "");
    memory_require(!scratch->failed);
    call->sent += size;
    return lws_write(socket, scratch->bytes + LWS_PRE, scratch->size - LWS_PRE, LWS_WRITE_HTTP) >=
           0;
}

static int finish(http_transaction *call, http_caller caller) {
    bool closing = call->manner.closing;
    http_transaction_close(call, caller.server);
    return reply_finish(caller.socket, !closing);
}

int http_transaction_write(http_transaction *call, http_caller caller, byte_buffer *scratch) {
    struct lws *socket = caller.socket;
    const http_response *response = &call->response;
    if (call->phase != HTTP_TRANSACTION_WRITING)
        return 0;
    if (lws_partial_buffered(socket))
        return await_writable(socket);
    if (!call->head_sent) {
        call->head_sent = true;
        if (!head_send(socket, response, &call->match, call->manner))
            return -1;
        return response->body.size && !call->manner.bodiless ? await_writable(socket)
                                                             : finish(call, caller);
    }
    // Only a broken connection can tell the client that an answer failed after its first part.
    if ((response->fault.code && call->manner.in_parts) || !write_piece(call, socket, scratch))
        return -1;
    if (call->sent < response->body.size)
        return await_writable(socket);
    if (!call->handler_waits)
        return finish(call, caller);
    call->sent = 0;
    wake_handler(call);
    return 0;
}

// ---- The request

void http_transaction_finish_reading(http_transaction *call, http_caller caller) {
    if (call->phase != HTTP_TRANSACTION_READING)
        return;
    api *api = &caller.server->api;
    plain_fault *fault = &call->response.fault;
    if (!fault->code && !call->manner.preflight)
        call->claimed = quota_claim(&api->quota, call->match.path.room, clock_now(), fault);
    if (!call->claimed) {
        begin_answer(call, caller);
        return;
    }
    call->phase = HTTP_TRANSACTION_AWAY;
    lws_set_timeout(caller.socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    api_submit(
        (api_job){api, &call->match, &call->bearer, &call->request, &call->response, hand_back});
}

int http_transaction_read(http_transaction *call, const void *bytes, size_t size) {
    if (call->phase != HTTP_TRANSACTION_READING)
        return 0;
    if (!call->response.fault.code && size)
        memcpy(memory_extend(&call->request.body, size), bytes, size);
    // The library's own time-out starts again with each piece.
    return clock_now() - call->began < TIME_FOR_PIECE ? 0 : -1;
}

static const char *method_of(struct lws *socket) {
    static const struct {
        enum lws_token_indexes token;
        const char *name;
    } METHODS[] = {{WSI_TOKEN_GET_URI, "GET"},     {WSI_TOKEN_HEAD_URI, "GET"},
                   {WSI_TOKEN_POST_URI, "POST"},   {WSI_TOKEN_PUT_URI, "PUT"},
                   {WSI_TOKEN_PATCH_URI, "PATCH"}, {WSI_TOKEN_DELETE_URI, "DELETE"}};
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++)
        if (reply_has_header(socket, METHODS[i].token))
            return METHODS[i].name;
    return "";
}

static bool header_is(struct lws *socket, enum lws_token_indexes header, const char *value) {
    char given[REPLY_HEADER_BYTES];
    reply_copy_header(socket, header, given, sizeof given);
    return strcasecmp(given, value) == 0;
}

static void read_query(http_transaction *call, struct lws *socket) {
    char argument[REPLY_REQUEST_BYTES];
    for (int i = 0;
         lws_hdr_copy_fragment(socket, argument, sizeof argument, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++)
        if (*argument) {
            size_t name = strcspn(argument, "=");
            const char *value = argument + name + (argument[name] != '\0');
            argument[name] = '\0';
            buffer_append(&call->request.query, argument, name + 1);
            buffer_append(&call->request.query, value, strlen(value) + 1);
        }
    memory_require(!call->request.query.failed);
}

// A stranger learns nothing of the paths, but a preflight comes with no token.
static void read_head(http_transaction *call, http_caller caller, const char *path) {
    plain_fault *fault = &call->response.fault;
    plain_fault astray = {ERROR_NONE, ""};
    route_find(method_of(caller.socket), path, &call->match, &astray);
    if (!access_check_source(caller, fault))
        return;
    call->manner.shared = reply_has_header(caller.socket, WSI_TOKEN_ORIGIN);
    if (call->manner.preflight
            ? *call->match.methods != '\0'
            : !access_check_token(caller, call->match.path.room, &call->bearer, fault))
        return;
    *fault = astray;
    read_query(call, caller.socket);
}

// How many bytes of body to wait for. With any that are not waited for, the connection must close.
static size_t expect_body(http_transaction *call, struct lws *socket) {
    char given[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH, given, sizeof given);
    unsigned long long length = strtoull(given, NULL, 10);
    bool unknown = reply_has_header(socket, WSI_TOKEN_HTTP_TRANSFER_ENCODING) ||
                   given[strspn(given, "0123456789")];
    plain_fault *fault = &call->response.fault;
    if (unknown && !fault->code)
        fault_set(fault, ERROR_LENGTH_REQUIRED,
                  "a body needs a Content-Length that is a number, and no Transfer-Encoding");
    else if (length > LIMIT_BODY_BYTES && !fault->code)
        fault_set(fault, ERROR_TOO_LARGE, "the body is larger than the limit of %d bytes",
                  LIMIT_BODY_BYTES);
    bool endless = length == 0 && reply_expects_body(socket);
    bool unread = unknown || endless || length > MOST_SKIPPED_BYTES;
    call->manner.closing |= unread;
    return unread ? 0 : (size_t)length;
}

static bool send_continue(struct lws *socket) {
    static const char LINE[] = "HTTP/1.1 100 Continue\r\n\r\n";
    uint8_t bytes[LWS_PRE + sizeof LINE];
    memcpy(bytes + LWS_PRE, LINE, sizeof LINE);
    return lws_write(socket, bytes + LWS_PRE, strlen(LINE), LWS_WRITE_HTTP_HEADERS) >= 0;
}

int http_transaction_begin(http_transaction *call, http_caller caller,
                           const session_context *context, const char *path, void *owner) {
    struct lws *socket = caller.socket;
    *call =
        (http_transaction){.phase = HTTP_TRANSACTION_READING,
                           .response.flush = flush,
                           .channel = {.io_thread = context->io_thread, .owner = owner},
                           .mailbox = &caller.server->io_boxes[context->io_thread],
                           .manner = {.preflight = reply_has_header(socket, WSI_TOKEN_OPTIONS_URI),
                                      .bodiless = reply_has_header(socket, WSI_TOKEN_HEAD_URI),
                                      .closing = caller.pass->refusal != ERROR_NONE},
                           .from = http_client(caller),
                           .began = clock_now(),
                           .old_client = header_is(socket, WSI_TOKEN_HTTP, "HTTP/1.0")};
    completion_init(&call->part_sent);
    read_head(call, caller, path);
    if (expect_body(call, socket) == 0)
        http_transaction_finish_reading(call, caller);
    else if (header_is(socket, WSI_TOKEN_HTTP_EXPECT, "100-continue") && !send_continue(socket))
        return -1;
    return 0;
}
