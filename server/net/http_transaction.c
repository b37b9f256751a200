#include "server/net/http_transaction.h"

#include <stdlib.h>
#include <string.h>

#include "server/http/api/access.h"
#include "server/http/api/describe.h"
#include "server/http/api/arguments.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

// A piece takes some tens of microseconds, so an answer never holds up anyone's state.
enum { PIECE_BYTES = 64 << 10 };

// A body up to this size is read even if it is refused. Closing on unread bytes resets the
// connection, and the client may then never see why.
enum { MOST_SKIPPED_BYTES = 1 << 20 };

void http_transaction_close(http_transaction *call, server *server) {
    if (call->phase == HTTP_TRANSACTION_AWAY)
        return;
    if (call->claimed)
        quota_release(&server->requests);
    api_request_free(call->job);
    buffer_free(&call->body);
    *call = (http_transaction){0};
}

// ---- The answer

static int await_writable(struct lws *socket) {
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    lws_callback_on_writable(socket);
    return 0;
}

static void begin_answer(http_transaction *call, http_caller caller) {
    api_request *request = call->job;
    if (request->fault.code) {
        refusal_record(&caller.server->counts, request->fault.code, request->fault.message,
                       call->from, call->match.room);
        buffer_clear(&request->body);
        describe_write(describe_fault(&request->fault), &request->body);
    }
    bool unsized = request->more && !head_is_download(request);
    call->manner.chunked = unsized && !call->old_client;
    call->manner.closing |= unsized && call->old_client;
    call->phase = HTTP_TRANSACTION_WRITING;
    await_writable(caller.socket);
}

static void send_for_body(http_transaction *call, server *server) {
    call->phase = HTTP_TRANSACTION_AWAY;
    if (call->job->kind == API_REQUEST_RECORDING)
        recording_threads_consult(server->recordings, call->job);
    else
        api_request_post(server->desk, call->job);
}

// A room starts or stops a recording, but only its file can tell how that went.
static bool needs_summary(const api_request *request) {
    return request->kind == API_REQUEST_COMMAND && request->commands->action == ACTION_RECORD &&
           !request->fault.code;
}

void http_transaction_resume(http_transaction *call, http_caller caller) {
    if (caller.socket && needs_summary(call->job)) {
        call->job->kind = API_REQUEST_RECORDING;
        send_for_body(call, caller.server);
        return;
    }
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
    const api_request *request = call->job;
    size_t left = request->body.size - call->sent;
    size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
    bool framed = call->manner.chunked && size;
    char length[sizeof "ffffffffffffffff\r\n"];
    snprintf(length, sizeof length, "%zx\r\n", size);
    buffer_clear(scratch);
    memory_extend(scratch, LWS_PRE);
    append_text(scratch, framed ? length : "");
    buffer_append(scratch, request->body.bytes + call->sent, size);
    append_text(scratch, framed ? "\r\n" : "");
    append_text(scratch, call->manner.chunked && size == left && !request->more ? "0\r\n\r\n" : "");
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
    api_request *request = call->job;
    if (call->phase != HTTP_TRANSACTION_WRITING)
        return 0;
    if (lws_partial_buffered(socket))
        return await_writable(socket);
    if (!call->head_sent) {
        call->head_sent = true;
        if (!head_send(socket, request, &call->match, call->manner))
            return -1;
        return request->body.size && !call->manner.bodiless ? await_writable(socket)
                                                            : finish(call, caller);
    }
    // Only a broken connection can tell the client that an answer failed after its first part.
    if ((request->fault.code && request->more) || !write_piece(call, socket, scratch))
        return -1;
    if (call->sent < request->body.size)
        return await_writable(socket);
    if (!request->more)
        return finish(call, caller);
    buffer_clear(&request->body);
    call->sent = 0;
    send_for_body(call, caller.server);
    return 0;
}

// ---- The request

void http_transaction_finish_reading(http_transaction *call, http_caller caller) {
    if (call->phase != HTTP_TRANSACTION_READING)
        return;
    api_request *request = call->job;
    server *server = caller.server;
    const session_context *context = call->context;
    if (!request->fault.code && !call->manner.preflight)
        call->claimed = quota_claim(&server->requests, request->room, clock_now(), &request->fault);
    if (!call->claimed ||
        !request_read_body(request, &call->match, &call->body, &server->scenes, context->decoder)) {
        begin_answer(call, caller);
        return;
    }
    call->phase = HTTP_TRANSACTION_AWAY;
    lws_set_timeout(caller.socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    if (*request->room && request->kind != API_REQUEST_RECORDING)
        api_request_send(context->to_rooms, session_room_thread(context, request->room), request);
    else
        send_for_body(call, server);
}

int http_transaction_read(http_transaction *call, const void *bytes, size_t size) {
    if (call->phase != HTTP_TRANSACTION_READING)
        return 0;
    if (!call->job->fault.code && size)
        memcpy(memory_extend(&call->body, size), bytes, size);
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
        if (*argument && !request_read_argument(call->job, &call->match, argument))
            return;
}

// A stranger learns nothing of the paths, but a preflight comes with no token.
static void read_head(http_transaction *call, http_caller caller, const char *path) {
    api_request *request = call->job;
    plain_fault astray = {ERROR_NONE, ""};
    route_find(method_of(caller.socket), path, &call->match, &astray);
    if (!access_check_source(caller, request))
        return;
    call->manner.shared = reply_has_header(caller.socket, WSI_TOKEN_ORIGIN);
    if (call->manner.preflight ? *call->match.methods != '\0'
                               : !access_check_token(caller, call->match.room, request))
        return;
    request->fault = astray;
    if (astray.code)
        return;
    request_begin(request, &call->match);
    read_query(call, caller.socket);
}

// How many bytes of body to wait for. With any that are not waited for, the connection must close.
static size_t expect_body(http_transaction *call, struct lws *socket) {
    char given[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH, given, sizeof given);
    unsigned long long length = strtoull(given, NULL, 10);
    bool unknown = reply_has_header(socket, WSI_TOKEN_HTTP_TRANSFER_ENCODING) ||
                   given[strspn(given, "0123456789")];
    plain_fault *fault = &call->job->fault;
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

static bool invitation_body(struct lws *socket) {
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
                           .context = context,
                           .job = memory_zeroed(1, sizeof(api_request)),
                           .manner = {.preflight = reply_has_header(socket, WSI_TOKEN_OPTIONS_URI),
                                      .bodiless = reply_has_header(socket, WSI_TOKEN_HEAD_URI),
                                      .closing = caller.pass->refusal != ERROR_NONE},
                           .from = http_client(caller),
                           .began = clock_now(),
                           .old_client = header_is(socket, WSI_TOKEN_HTTP, "HTTP/1.0")};
    call->job->channel.io_thread = context->io_thread;
    call->job->channel.owner = owner;
    read_head(call, caller, path);
    if (expect_body(call, socket) == 0)
        http_transaction_finish_reading(call, caller);
    else if (header_is(socket, WSI_TOKEN_HTTP_EXPECT, "100-continue") && !invitation_body(socket))
        return -1;
    return 0;
}
