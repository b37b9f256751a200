#include "server/net/request_reader.h"

#include <strings.h>

#include "server/runtime/memory.h"

#define FORWARDED "x-forwarded-"

static const struct {
    enum lws_token_indexes token; // Its value is the path.
    const char *name;
} METHODS[] = {{WSI_TOKEN_GET_URI, "GET"},        {WSI_TOKEN_HEAD_URI, "HEAD"},
               {WSI_TOKEN_POST_URI, "POST"},      {WSI_TOKEN_PUT_URI, "PUT"},
               {WSI_TOKEN_PATCH_URI, "PATCH"},    {WSI_TOKEN_DELETE_URI, "DELETE"},
               {WSI_TOKEN_OPTIONS_URI, "OPTIONS"}};

// The library has no token for the last, X-Forwarded-Host.
static const enum lws_token_indexes HEADERS[HEADER_X_FORWARDED_HOST] = {
    [HEADER_ACCEPT_ENCODING] = WSI_TOKEN_HTTP_ACCEPT_ENCODING,
    [HEADER_AUTHORIZATION] = WSI_TOKEN_HTTP_AUTHORIZATION,
    [HEADER_CONTENT_LENGTH] = WSI_TOKEN_HTTP_CONTENT_LENGTH,
    [HEADER_EXPECT] = WSI_TOKEN_HTTP_EXPECT,
    [HEADER_HOST] = WSI_TOKEN_HOST,
    [HEADER_IF_NONE_MATCH] = WSI_TOKEN_HTTP_IF_NONE_MATCH,
    [HEADER_IF_RANGE] = WSI_TOKEN_HTTP_IF_RANGE,
    [HEADER_ORIGIN] = WSI_TOKEN_ORIGIN,
    [HEADER_RANGE] = WSI_TOKEN_HTTP_RANGE,
    [HEADER_SUBPROTOCOLS] = WSI_TOKEN_PROTOCOL,
    [HEADER_TRANSFER_ENCODING] = WSI_TOKEN_HTTP_TRANSFER_ENCODING,
    [HEADER_UPGRADE] = WSI_TOKEN_UPGRADE,
    [HEADER_X_FORWARDED_FOR] = WSI_TOKEN_X_FORWARDED_FOR,
};

// "" if it is absent. The caller frees it.
static char *copy_token(struct lws *socket, enum lws_token_indexes token) {
    int size = lws_hdr_total_length(socket, token) + 2;
    char *value = memory_zeroed(size, 1);
    lws_hdr_copy(socket, value, size, token);
    return value;
}

// The first of its list.
static char *copy_forwarded_host(struct lws *socket) {
    static const char NAME[] = FORWARDED "host:";
    int size = lws_hdr_custom_length(socket, NAME, sizeof NAME - 1) + 2;
    char *value = memory_zeroed(size, 1);
    lws_hdr_custom_copy(socket, value, size, NAME, sizeof NAME - 1);
    value[strcspn(value, ",")] = '\0';
    return value;
}

// libwebsockets 4.1 cannot list a request's headers, so each is asked for by name.
static bool came_through_proxy(struct lws *socket) {
    static const char *const NAMES[] = {
        "forwarded:",           FORWARDED "by:",       FORWARDED "client-cert:",
        FORWARDED "client-ip:", FORWARDED "email:",    FORWARDED "for:",
        FORWARDED "groups:",    FORWARDED "host:",     FORWARDED "method:",
        FORWARDED "path:",      FORWARDED "port:",     FORWARDED "prefix:",
        FORWARDED "proto:",     FORWARDED "protocol:", FORWARDED "scheme:",
        FORWARDED "server:",    FORWARDED "ssl:",      FORWARDED "uri:",
        FORWARDED "url:",       FORWARDED "user:",     "cf-connecting-ip:",
        "true-client-ip:",      "x-client-ip:",        "x-original-forwarded-for:"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (lws_hdr_custom_length(socket, NAMES[i], (int)strlen(NAMES[i])) >= 0)
            return true;
    // These it knows, and they count even when they are empty.
    char value[1];
    static const enum lws_token_indexes KNOWN[] = {WSI_TOKEN_X_FORWARDED_FOR,
                                                   WSI_TOKEN_HTTP_X_REAL_IP, WSI_TOKEN_HTTP_VIA};
    for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++)
        if (lws_hdr_total_length(socket, KNOWN[i]) > 0 ||
            lws_hdr_copy_fragment(socket, value, sizeof value, KNOWN[i], 0) == 0)
            return true;
    return false;
}

static void read_request_line(struct lws *socket, http_request *request) {
    size_t method = 0;
    while (method + 1 < sizeof METHODS / sizeof *METHODS &&
           lws_hdr_total_length(socket, METHODS[method].token) == 0)
        method++;
    request->method = METHODS[method].name;
    request->path = copy_token(socket, METHODS[method].token);
    char text[REQUEST_HEAD_BYTES];
    for (int i = 0;
         lws_hdr_copy_fragment(socket, text, sizeof text, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++)
        if (*text)
            memory_append(&request->query, text, strlen(text) + 1);
    request->is_http_1_0 = lws_hdr_copy(socket, text, sizeof text, WSI_TOKEN_HTTP) > 0 &&
                           strcasecmp(text, "HTTP/1.0") == 0;
}

void request_read_head(struct lws *socket, const connection_limits *limits,
                       const admission *admission, http_request *request) {
    read_request_line(socket, request);
    char **headers = request->headers;
    for (size_t i = 0; i < sizeof HEADERS / sizeof *HEADERS; i++)
        headers[i] = copy_token(socket, HEADERS[i]);
    headers[HEADER_X_FORWARDED_HOST] = copy_forwarded_host(socket);
    request->proxied = came_through_proxy(socket);
    request->encrypted = lws_get_ssl(socket) != NULL;
    request->client =
        address_behind(limits->rules.proxies, admission->from, headers[HEADER_X_FORWARDED_FOR]);
    if (admission->refusal)
        request->refusal = connection_limits_fault(limits, admission);
    const char *length = headers[HEADER_CONTENT_LENGTH];
    request->length = strtoull(length, NULL, 10);
    request->length_unknown =
        *headers[HEADER_TRANSFER_ENCODING] || length[strspn(length, "0123456789")];
}
