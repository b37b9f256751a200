#include "server/http/router.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/percent.h"
#include "server/auth/origins.h"
#include "server/auth/trust.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

#define CLOSING "Connection: close\r\n"

void http_path(struct lws *socket, char path[HTTP_PATH_BYTES]) {
    reply_copy_header(socket, WSI_TOKEN_GET_URI, path, HTTP_PATH_BYTES);
}

address http_client(http_caller caller) {
    char hops[REPLY_REQUEST_BYTES];
    reply_copy_header(caller.socket, WSI_TOKEN_X_FORWARDED_FOR, hops, sizeof hops);
    return address_behind(&caller.server->options->proxies, caller.pass->from, hops);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool http_lacks_tls(http_caller caller) {
    return caller.server->identity && !lws_get_ssl(caller.socket);
}

static bool refuse(http_caller caller, const char *status, const char *headers, error_code code,
                   const char *message) {
    refusal_record(&caller.server->counts, code, message, http_client(caller), NULL);
    char *text = memory_format("%s: %s\n", names_error(code, NULL).code, message);
    bool sent = reply_text(caller.socket, status, headers, text);
    free(text);
    return sent;
}

static bool is_trusted(http_caller caller, bool to_room, plain_fault *fault) {
    const serve_options *options = caller.server->options;
    return trust_check_reach(caller.socket, options, fault) &&
           (!to_room || trust_check_origin(caller.socket, options, fault));
}

// A browser tells a page nothing of a WebSocket that failed, so any page may ask again over HTTP
// and read this answer.
static bool refuse_untrusted(http_caller caller, const plain_fault *fault) {
    return refuse(caller, "403 Forbidden", "Access-Control-Allow-Origin: *\r\n" CLOSING,
                  fault->code, fault->message);
}

static const char *scene_headers(http_caller caller) {
#define SCENE_HEADERS "Content-Security-Policy: sandbox\r\nVary: Origin\r\n"
    plain_fault unused;
    bool shared = reply_has_header(caller.socket, WSI_TOKEN_ORIGIN) &&
                  trust_check_origin(caller.socket, caller.server->options, &unused);
    return shared ? SCENE_HEADERS "Access-Control-Allow-Origin: *\r\n" : SCENE_HEADERS;
}

static int send_file(http_caller caller, const static_file *file, download *body) {
    const serve_options *options = caller.server->options;
    if (file->of_scene)
        return download_start(caller.socket, options, file, scene_headers(caller), body);
    char *framing = origins_framing_header(options->origins);
    int status = download_start(caller.socket, options, file, framing, body);
    free(framing);
    return status;
}

static bool send_health(http_caller caller, const char *headers) {
    if (caller.server->draining)
        return reply_text(caller.socket, "503 Service Unavailable", headers, "draining\n");
    if (!caller.server->storage->is_reachable(caller.server->storage, clock_now()))
        return reply_text(caller.socket, "503 Service Unavailable", headers, "no redis\n");
    return reply_text(caller.socket, "200 OK", headers, "ok\n");
}

// They are of the whole server, which an instructor of one room has no need to see.
static bool may_read_metrics(http_caller caller, plain_fault *fault) {
    const secret *key = &caller.server->options->key;
    token_claims claims;
    if (!key->size)
        return true;
    if (!trust_check_token(caller.socket, key, NULL, &claims, fault))
        return false;
    return claims.metrics_only ||
           (claims.role == ROLE_INSTRUCTOR && strcmp(claims.room, TOKEN_ANY_ROOM) == 0) ||
           fault_set(fault, ERROR_FORBIDDEN,
                     "/metrics needs a token with the role metrics, or an instructor's for *");
}

static bool send_metrics(http_caller caller, const char *headers) {
    plain_fault fault;
    if (!may_read_metrics(caller, &fault))
        return refuse(caller,
                      fault.code == ERROR_FORBIDDEN
                          ? "403 Forbidden"
                          : "401 Unauthorized\r\nWWW-Authenticate: Bearer",
                      headers, fault.code, fault.message);
    server *server = caller.server;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    memory_require(out);
    metrics_print(&server->counts, out);
    metrics_print_gauge(out, "holdfast_connections", "Connections that are open.",
                        (double)connection_limits_connections(&server->door));
    metrics_print_gauge(out, "holdfast_draining", "Whether the server is about to stop.",
                        server->draining);
    if (server->identity)
        metrics_print_gauge(out, "holdfast_certificate_expiry_seconds",
                            "When the certificate expires, since 1970.",
                            tls_expiry(server->identity));
    memory_require(fclose(out) == 0);
    bool sent = reply_body(caller.socket, "200 OK", headers,
                           "text/plain; version=0.0.4; charset=utf-8", text);
    free(text);
    return sent;
}

static bool follow_invite(http_caller caller, const char *code) {
    char *target = NULL;
    switch (invitations_redeem(&caller.server->links, code, http_client(caller), clock_now(),
                               &target)) {
    case INVITATION_UNKNOWN:
        return refuse(caller, "404 Not Found", "", ERROR_BAD_INVITE,
                      "this link leads to no room; check it for a slip");
    case INVITATION_TOO_MANY_GUESSES:
        return refuse(caller, "429 Too Many Requests", "Retry-After: 5\r\n", ERROR_TOO_MANY_GUESSES,
                      "too many wrong links came from this address; wait a few seconds");
    case INVITATION_ACCEPTED:
        break;
    }
    // Relative, so that a proxy's prefix carries over.
    char *headers = memory_format("Location: ../%s\r\n", target);
    bool sent = reply_text(caller.socket, "302 Found", headers, "");
    free(headers);
    free(target);
    return sent;
}

static void put_encoded(FILE *out, const char *text, const char *kept) {
    char *encoded = percent_encode(text, kept);
    memory_require(encoded);
    fputs(encoded, out);
    free(encoded);
}

// Whoever types an address leaves out "https://". libwebsockets' own redirect drops the path.
static bool redirect_to_tls(struct lws *socket, const char *path) {
    char *headers = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&headers, &size);
    memory_require(out);
    char part[REPLY_REQUEST_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HOST, part, sizeof part);
    fputs(CLOSING "Location: https://", out);
    put_encoded(out, part, "-._[:]");
    put_encoded(out, path, "-._~/");
    for (int i = 0;
         lws_hdr_copy_fragment(socket, part, sizeof part, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        fputc(i ? '&' : '?', out);
        put_encoded(out, part, "-._~=");
    }
    fputs("\r\n", out);
    memory_require(fclose(out) == 0);
    bool sent = reply_text(socket, "307 Temporary Redirect", headers, "This port speaks HTTPS.\n");
    free(headers);
    return sent;
}

static bool refuse_connection(http_caller caller) {
    plain_fault fault = {caller.pass->refusal, ""};
    connection_limits_explain(&caller.server->door, caller.pass, fault.message,
                              sizeof fault.message);
    return refuse(caller, connection_limits_status(caller.pass), "Retry-After: 5\r\n" CLOSING,
                  fault.code, fault.message);
}

int http_route(http_caller caller, const char *path, download *body) {
    struct lws *socket = caller.socket;
    const char *closing = caller.pass->refusal ? CLOSING : "";
    const static_file *file;
    plain_fault fault;
    bool sent;
    if (!is_trusted(caller, starts_with(path, HTTP_ROOMS), &fault))
        sent = refuse_untrusted(caller, &fault);
    // After a POST with no Content-Length, libwebsockets takes the next request for its body.
    else if (!reply_has_header(socket, WSI_TOKEN_GET_URI) &&
             !reply_has_header(socket, WSI_TOKEN_HEAD_URI))
        sent = reply_text(socket, "405 Method Not Allowed", "Allow: GET, HEAD\r\n" CLOSING,
                          "Only GET and HEAD are supported.\n");
    else if (strcmp(path, "/healthz") == 0) // A probe needs no TLS, and a full server is healthy.
        sent = send_health(caller, closing);
    else if (http_lacks_tls(caller))
        sent = redirect_to_tls(socket, path);
    else if (strcmp(path, "/metrics") == 0)
        sent = send_metrics(caller, closing);
    else if (caller.pass->refusal)
        sent = refuse_connection(caller);
    else if (starts_with(path, HTTP_ROOMS))
        sent = reply_text(socket, "426 Upgrade Required",
                          "Upgrade: websocket\r\nConnection: Upgrade\r\n",
                          "A room is a WebSocket. In a browser, open /?room=NAME instead.\n");
    else if (caller.server->links.count &&
             strncasecmp(path, INVITATION_PATH, strlen(INVITATION_PATH)) == 0)
        sent = follow_invite(caller, path + strlen(INVITATION_PATH));
    else if (file = static_files_find(&caller.server->files, path), file)
        return send_file(caller, file, body);
    else
        sent = reply_text(socket, "404 Not Found", "",
                          "There is nothing at this path. The web client is at /.\n");
    return reply_finish(socket, sent && !caller.pass->refusal);
}

static bool offers_our_protocol(struct lws *socket) {
    char offered[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_PROTOCOL, offered, sizeof offered);
    char *rest = NULL;
    for (char *name = strtok_r(offered, ", \t", &rest); name; name = strtok_r(NULL, ", \t", &rest))
        if (strcmp(name, PROTO_PLAIN) == 0 || strcmp(name, PROTO_PACKED) == 0)
            return true;
    return !reply_has_header(socket, WSI_TOKEN_PROTOCOL);
}

int http_confirm_upgrade(http_caller caller, char *upgrade) {
    if (strcasecmp(upgrade, "websocket") != 0) {
        // Some clients offer h2c with every request. With the offer blanked, libwebsockets carries
        // on in HTTP/1.1; it has no other way to decline.
        *upgrade = '\0';
        return 0;
    }
    struct lws *socket = caller.socket;
    char path[HTTP_PATH_BYTES];
    http_path(socket, path);
    plain_fault fault;
    bool sent;
    if (!is_trusted(caller, true, &fault))
        sent = refuse_untrusted(caller, &fault);
    else if (http_lacks_tls(caller))
        sent = reply_text(socket, "400 Bad Request", CLOSING, "This port speaks TLS: use wss.\n");
    else if (!starts_with(path, HTTP_ROOMS))
        sent = reply_text(socket, "404 Not Found", CLOSING, "A WebSocket goes to /rooms/NAME.\n");
    else if (!offers_our_protocol(socket))
        sent = reply_text(socket, "400 Bad Request", CLOSING,
                          "Offer the subprotocol " PROTO_PLAIN " or " PROTO_PACKED ", or none.\n");
    else
        return 0;
    return sent ? 1 : -1;
}
