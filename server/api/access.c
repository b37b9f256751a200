#include "server/api/access.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/clock.h"
#include "server/memory.h"
#include "server/origins.h"
#include "server/token.h"

#define BEARER "Bearer "

// A page whose owner has pointed its name at this machine sends no Origin when it reads from what
// it takes for its own site. Only the Host header gives it away.
static bool host_is_safe(http_caller caller) {
    const serve_options *options = caller.server->options;
    if (options->key.size || options->open || caller.server->identity ||
        !reply_has_header(caller.socket, WSI_TOKEN_HOST))
        return true;
    char host[REPLY_HEADER_BYTES];
    reply_copy_header(caller.socket, WSI_TOKEN_HOST, host, sizeof host);
    char *plain = memory_format("http://%s", host);
    char *secure = memory_format("https://%s", host);
    bool safe = !origins_may_be_rebound(plain) || origins_listed(options->origins, plain) ||
                origins_listed(options->origins, secure);
    free(plain);
    free(secure);
    return safe;
}

bool access_check_source(http_caller caller, errand *job) {
    plain_fault *fault = &job->fault;
    if (caller.pass->refusal) {
        fault->code = caller.pass->refusal;
        gate_explain(&caller.server->door, caller.pass, fault->message, sizeof fault->message);
        return false;
    }
    if (http_lacks_tls(caller))
        return fault_set(fault, ERROR_INVALID, "this port speaks TLS: use https");
    if (!http_origin_is_allowed(caller))
        return fault_set(fault, ERROR_BAD_ORIGIN,
                         "pages from this origin may not use the API; see --origins");
    return host_is_safe(caller) ||
           fault_set(fault, ERROR_BAD_ORIGIN,
                     "with no secret, the API answers only at localhost, at an IP address, or at "
                     "a name in --origins");
}

bool access_check_token(http_caller caller, const char *room, errand *job) {
    const secret *key = &caller.server->options->key;
    if (!key->size)
        return true;
    char header[REPLY_REQUEST_BYTES];
    reply_copy_header(caller.socket, WSI_TOKEN_HTTP_AUTHORIZATION, header, sizeof header);
    if (strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return fault_set(&job->fault, ERROR_TOKEN_REQUIRED,
                         "the API needs an instructor's token, as `Authorization: Bearer TOKEN`");
    const char *token = header + strlen(BEARER);
    token_claims claims;
    if (!token_check(key, token + strspn(token, " "), *room ? room : NULL, clock_date(), &claims,
                     &job->fault))
        return false;
    if (claims.role != ROLE_INSTRUCTOR)
        return fault_set(&job->fault, ERROR_FORBIDDEN,
                         "the API needs an instructor's token, and this one is a %s's",
                         names_of_roles[claims.role]);
    memcpy(job->subject, claims.subject, sizeof job->subject);
    if (strcmp(claims.room, TOKEN_ANY_ROOM) != 0)
        memcpy(job->page.only, claims.room, sizeof job->page.only);
    return true;
}
