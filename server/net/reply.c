#include "server/net/reply.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

bool reply_has_header(struct lws *socket, enum lws_token_indexes header) {
    return lws_hdr_total_length(socket, header) > 0;
}

void reply_copy_header(struct lws *socket, enum lws_token_indexes header, char *out, int size) {
    if (lws_hdr_copy(socket, out, size, header) <= 0)
        *out = '\0';
}

bool reply_expects_body(struct lws *socket) {
    char length[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH, length, sizeof length);
    if (reply_has_header(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH))
        return strcmp(length, "0") != 0;
    return reply_has_header(socket, WSI_TOKEN_POST_URI) ||
           reply_has_header(socket, WSI_TOKEN_PUT_URI) ||
           reply_has_header(socket, WSI_TOKEN_PATCH_URI);
}

// Only HTTP/1.1 is spoken, and a short answer has to go out in one write, so heads are plain text.
// A page's address may have a token in it, which must not go out as a referrer.
static bool send_all(struct lws *socket, const char *status, const char *headers,
                     const char *body) {
    char *text = memory_format(
        "%*sHTTP/1.1 %s\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
        "%s\r\n%s",
        (int)LWS_PRE, "", status, headers,
        reply_has_header(socket, WSI_TOKEN_HEAD_URI) ? "" : body);
    size_t size = strlen(text + LWS_PRE);
    bool sent = lws_write(socket, (uint8_t *)text + LWS_PRE, size, LWS_WRITE_HTTP_HEADERS) >= 0;
    free(text);
    return sent;
}

bool reply_head(struct lws *socket, const char *status, const char *headers) {
    return send_all(socket, status, headers, "");
}

bool reply_body(struct lws *socket, const char *status, const char *headers, const char *type,
                const char *body) {
    char *all =
        memory_format("Content-Type: %s\r\nContent-Length: %zu\r\nCache-Control: no-store\r\n%s",
                      type, strlen(body), headers);
    bool sent = send_all(socket, status, all, body);
    free(all);
    return sent;
}

bool reply_text(struct lws *socket, const char *status, const char *headers, const char *text) {
    return reply_body(socket, status, headers, "text/plain; charset=utf-8", text);
}

int reply_finish(struct lws *socket, bool sent) {
    return sent && lws_http_transaction_completed(socket) == 0 ? 0 : -1;
}
