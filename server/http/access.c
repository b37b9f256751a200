#include "server/http/access.h"

#include <strings.h>

#include "server/auth/origins.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

#define BEARER "Bearer "

// A page whose owner has pointed its name at this machine sends no Origin when it reads from what
// it takes for its own site. Only the Host header gives it away, unless a certificate rules it out.
static bool host_is_safe(const access_rules *rules, const char *host) {
    if (rules->uses_tls || !*host)
        return true;
    char *plain = memory_format("http://%s", host);
    char *secure = memory_format("https://%s", host);
    bool safe = origins_name_this_machine(plain, rules->host) ||
                origins_listed(rules->origins, plain) || origins_listed(rules->origins, secure);
    free(plain);
    free(secure);
    return safe;
}

bool access_check_reach(const access_rules *rules, const http_request *request,
                        plain_fault *fault) {
    if (rules->key->size || rules->open)
        return true;
    if (request->proxied)
        return fault_set(fault, ERROR_FORBIDDEN,
                         "this request came through a proxy, and the server has no secret; set "
                         "HOLDFAST_SECRET or --secret-file, or add --open to let anyone in");
    return host_is_safe(rules, request->headers[HEADER_HOST]) ||
           fault_set(fault, ERROR_BAD_ORIGIN,
                     "with no secret, the server answers only at localhost, at an IP address, or "
                     "at a name in --origins");
}

// A program that is no browser sends no Origin, and could send any. A page can set neither Host nor
// X-Forwarded-Host, so neither needs a trusted proxy.
bool access_check_origin(const access_rules *rules, const http_request *request,
                         plain_fault *fault) {
    const char *origin = request->headers[HEADER_ORIGIN];
    if (!*origin || origins_listed(rules->origins, origin) ||
        origins_match_host(origin, request->headers[HEADER_HOST]) ||
        origins_match_host(origin, request->headers[HEADER_X_FORWARDED_HOST]))
        return true;
    // A careless client sends the page's whole address, and a broken one any bytes.
    int shown = 0;
    while (origin[shown] > ' ' && origin[shown] <= '~' && !strchr("?#", origin[shown]))
        shown++;
    return fault_set(fault, ERROR_BAD_ORIGIN, "pages from %.*s may not connect; see --origins",
                     shown, origin);
}

bool access_check_token(const access_rules *rules, const http_request *request, const char *room,
                        token_claims *claims, plain_fault *fault) {
    *claims = (token_claims){.room = TOKEN_ANY_ROOM, .role = ROLE_INSTRUCTOR};
    if (!rules->key->size)
        return true;
    const char *header = request->headers[HEADER_AUTHORIZATION];
    if (strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return fault_set(fault, ERROR_TOKEN_REQUIRED,
                         "this request needs a token, as `Authorization: Bearer TOKEN`");
    const char *token = header + strlen(BEARER);
    return token_check(rules->key, token + strspn(token, " "), room, clock_date(), claims, fault);
}
