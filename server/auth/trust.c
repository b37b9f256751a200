#include "server/auth/trust.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/auth/origins.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

#define BEARER "Bearer "
#define FORWARDED "x-forwarded-"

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
        if (reply_has_header(socket, KNOWN[i]) ||
            lws_hdr_copy_fragment(socket, value, sizeof value, KNOWN[i], 0) == 0)
            return true;
    return false;
}

// A page whose owner has pointed its name at this machine sends no Origin when it reads from what
// it takes for its own site. Only the Host header gives it away, unless a certificate rules it out.
static bool host_is_safe(struct lws *socket, const serve_options *options) {
    if (options->tls_key || !reply_has_header(socket, WSI_TOKEN_HOST))
        return true;
    char host[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HOST, host, sizeof host);
    char *plain = memory_format("http://%s", host);
    char *secure = memory_format("https://%s", host);
    bool safe = origins_name_this_machine(plain, options->host) ||
                origins_listed(options->origins, plain) || origins_listed(options->origins, secure);
    free(plain);
    free(secure);
    return safe;
}

bool trust_check_reach(struct lws *socket, const serve_options *options, plain_fault *fault) {
    if (options->key.size || options->open)
        return true;
    if (came_through_proxy(socket))
        return fault_set(fault, ERROR_FORBIDDEN,
                         "this request came through a proxy, and the server has no secret; set "
                         "HOLDFAST_SECRET or --secret-file, or add --open to let anyone in");
    return host_is_safe(socket, options) ||
           fault_set(fault, ERROR_BAD_ORIGIN,
                     "with no secret, the server answers only at localhost, at an IP address, or "
                     "at a name in --origins");
}

// A page cannot set either header, so neither needs a trusted proxy.
static bool is_own_page(struct lws *socket, const char *origin) {
    static const char FORWARDED_HOST[] = FORWARDED "host:";
    char host[REPLY_HEADER_BYTES];
    char forwarded[REPLY_HEADER_BYTES] = "";
    reply_copy_header(socket, WSI_TOKEN_HOST, host, sizeof host);
    if (lws_hdr_custom_copy(socket, forwarded, sizeof forwarded, FORWARDED_HOST,
                            sizeof FORWARDED_HOST - 1) < 0)
        *forwarded = '\0';
    forwarded[strcspn(forwarded, ",")] = '\0';
    return origins_match_host(origin, host) || origins_match_host(origin, forwarded);
}

// A program that is no browser sends no Origin, and could send any.
bool trust_check_origin(struct lws *socket, const serve_options *options, plain_fault *fault) {
    char origin[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_ORIGIN, origin, sizeof origin);
    if (!reply_has_header(socket, WSI_TOKEN_ORIGIN) || origins_listed(options->origins, origin) ||
        is_own_page(socket, origin))
        return true;
    // A careless client sends the page's whole address, and a broken one any bytes.
    int shown = 0;
    while (origin[shown] > ' ' && origin[shown] <= '~' && !strchr("?#", origin[shown]))
        shown++;
    return fault_set(fault, ERROR_BAD_ORIGIN, "pages from %.*s may not connect; see --origins",
                     shown, origin);
}

bool trust_check_token(struct lws *socket, const secret *key, const char *room,
                       token_claims *claims, plain_fault *fault) {
    char header[REPLY_REQUEST_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HTTP_AUTHORIZATION, header, sizeof header);
    if (strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return fault_set(fault, ERROR_TOKEN_REQUIRED,
                         "this request needs a token, as `Authorization: Bearer TOKEN`");
    const char *token = header + strlen(BEARER);
    return token_check(key, token + strspn(token, " "), room, clock_date(), claims, fault);
}
