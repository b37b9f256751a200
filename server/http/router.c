#include "server/http/router.h"

#include <strings.h>

#include "base/percent.h"
#include "server/auth/origins.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

enum { RETRY_SECONDS = 5 };

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void refuse(const router *router, const http_request *request, const plain_fault *fault,
                   http_response *response) {
    refusal_record(router->metrics, fault->code, fault->message, request->client, NULL);
    char *text = memory_format("%s: %s\n", names_error(fault->code, NULL).code, fault->message);
    http_set_error_status(response, fault->code, RETRY_SECONDS);
    http_set_text(response, response->status, text);
    free(text);
}

static bool refuse_if_untrusted(const router *router, const http_request *request, bool to_room,
                                http_response *response) {
    plain_fault fault;
    if (access_check_reach(&router->access, request, &fault) &&
        (!to_room || access_check_origin(&router->access, request, &fault)))
        return false;
    refuse(router, request, &fault, response);
    // A browser tells a page nothing of a WebSocket that failed, so any page may ask again over
    // HTTP and read this answer.
    http_add_header(response, "Access-Control-Allow-Origin: *");
    response->closing = true;
    return true;
}

static void answer_file(const router *router, const http_request *request,
                        http_response *response) {
    if (!static_files_answer(router->files, request, response)) {
        http_set_text(response, 404, "There is nothing at this path. The web client is at /.\n");
        return;
    }
    if (!starts_with(request->path, CATALOG_PATH)) {
        char *ancestors = origins_frame_ancestors(router->access.origins);
        http_add_header(response, "Content-Security-Policy: frame-ancestors %s", ancestors);
        free(ancestors);
        return;
    }
    http_add_header(response, "Content-Security-Policy: sandbox");
    http_add_header(response, "Vary: Origin");
    plain_fault unused;
    if (*request->headers[HEADER_ORIGIN] &&
        access_check_origin(&router->access, request, &unused)) {
        http_add_header(response, "Access-Control-Allow-Origin: *");
        http_add_header(response, "Access-Control-Expose-Headers: ETag, Uncompressed-Length");
    }
}

static void answer_health(const router *router, http_response *response) {
    if (*router->draining)
        http_set_text(response, 503, "draining\n");
    else if (!router->storage->is_reachable(router->storage, clock_now()))
        http_set_text(response, 503, "no redis\n");
    else
        http_set_text(response, 200, "ok\n");
}

// They are of the whole server, which an instructor of one room has no need to see.
static bool may_read_metrics(const router *router, const http_request *request,
                             plain_fault *fault) {
    token_claims claims;
    if (!access_check_token(&router->access, request, NULL, &claims, fault))
        return false;
    return claims.metrics_only ||
           (claims.role == ROLE_INSTRUCTOR && strcmp(claims.room, TOKEN_ANY_ROOM) == 0) ||
           fault_set(fault, ERROR_FORBIDDEN,
                     "/metrics needs a token with the role metrics, or an instructor's for *");
}

static void answer_metrics(const router *router, const http_request *request,
                           http_response *response) {
    plain_fault fault;
    if (!may_read_metrics(router, request, &fault)) {
        refuse(router, request, &fault, response);
        return;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    memory_require(out);
    router->print_metrics(router->owner, out);
    memory_require(fclose(out) == 0);
    http_set_text(response, 200, text);
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    free(text);
}

static void answer_invitation(const router *router, const http_request *request,
                              http_response *response) {
    plain_fault fault;
    char *target = invitations_redeem(router->invitations, request->path + strlen(INVITATION_PATH),
                                      request->client, clock_now(), &fault);
    if (!target) {
        refuse(router, request, &fault, response);
        return;
    }
    http_set_text(response, 302, "");
    http_add_header(response, "Location: ../%s", target); // Relative, to keep a proxy's prefix.
    free(target);
}

static void append_encoded(byte_buffer *out, const char *prefix, const char *text,
                           const char *kept) {
    char *encoded = percent_encode(text, kept);
    memory_require(encoded);
    memory_print(out, "%s%s", prefix, encoded);
    free(encoded);
}

// Whoever types an address leaves out "https://".
static void redirect_to_tls(const http_request *request, http_response *response) {
    byte_buffer url = {0};
    append_encoded(&url, "https://", request->headers[HEADER_HOST], "-._[:]");
    append_encoded(&url, "", request->path, "-._~/");
    const char *argument = NULL;
    for (size_t i = 0; (argument = http_next_argument(&request->query, argument)); i++)
        append_encoded(&url, i ? "&" : "?", argument, "-._~=");
    http_set_text(response, 307, "This port speaks HTTPS.\n");
    http_add_header(response, "Location: %.*s", (int)url.size, (const char *)url.bytes);
    response->closing = true;
    buffer_free(&url);
}

bool router_answer(const router *router, const http_request *request, http_response *response) {
    const char *path = request->path;
    if (strcmp(path, "/api") == 0 || starts_with(path, "/api/"))
        return api_answer(router->api, &router->access, request, response);
    if (refuse_if_untrusted(router, request, starts_with(path, ROUTER_ROOMS), response))
        return true;
    if (!http_method_is(request, "GET") && !http_method_is(request, "HEAD")) {
        http_set_text(response, 405, "Only GET and HEAD are supported.\n");
        http_add_header(response, "Allow: GET, HEAD");
        response->closing = true;
    } else if (strcmp(path, "/healthz") == 0) {
        // A probe needs no TLS, and a full server is healthy.
        answer_health(router, response);
    } else if (access_lacks_tls(&router->access, request)) {
        redirect_to_tls(request, response);
    } else if (strcmp(path, "/metrics") == 0) {
        answer_metrics(router, request, response);
    } else if (request->refusal.code) {
        refuse(router, request, &request->refusal, response);
    } else if (starts_with(path, ROUTER_ROOMS)) {
        http_set_text(response, 426,
                      "A room is a WebSocket. In a browser, open /?room=NAME instead.\n");
        http_add_header(response, "Upgrade: websocket");
        http_add_header(response, "Connection: Upgrade");
    } else if (router->invitations->count &&
               strncasecmp(path, INVITATION_PATH, strlen(INVITATION_PATH)) == 0) {
        answer_invitation(router, request, response);
    } else {
        answer_file(router, request, response);
    }
    return true;
}

static bool offers_our_subprotocol(const char *offered) {
    char *names = memory_format("%s", offered);
    char *rest = NULL;
    bool found = !*offered;
    for (char *name = strtok_r(names, ", \t", &rest); name; name = strtok_r(NULL, ", \t", &rest))
        found |= strcmp(name, PROTO_PLAIN) == 0 || strcmp(name, PROTO_PACKED) == 0;
    free(names);
    return found;
}

bool router_accepts_websocket(const router *router, const http_request *request,
                              http_response *response) {
    if (refuse_if_untrusted(router, request, true, response))
        return false;
    if (access_lacks_tls(&router->access, request))
        http_set_text(response, 400, "This port speaks TLS: use wss.\n");
    else if (!http_method_is(request, "GET") || !starts_with(request->path, ROUTER_ROOMS))
        http_set_text(response, 404, "A WebSocket goes to /rooms/NAME.\n");
    else if (!offers_our_subprotocol(request->headers[HEADER_SUBPROTOCOLS]))
        http_set_text(response, 400,
                      "Offer the subprotocol " PROTO_PLAIN " or " PROTO_PACKED ", or none.\n");
    else
        return true;
    response->closing = true;
    return false;
}
