// Who may make a request: by the way that it came, the page that made it, and its token. Each
// function has set the fault when it returns false.
#pragma once

#include "server/auth/token.h"
#include "server/http/request.h"

// From the options.
typedef struct {
    const secret *key;
    bool open, uses_tls;
    const char *host, *origins;
} access_rules;

// Whether the request came in the clear to a port that speaks TLS.
static inline bool access_lacks_tls(const access_rules *rules, const http_request *request) {
    return rules->uses_tls && !request->encrypted;
}

// With neither a secret nor --open, being out of reach is all that protects the server. It then
// answers no request that came through a proxy, or by a name that a stranger may have pointed here.
bool access_check_reach(const access_rules *rules, const http_request *request, plain_fault *fault);

// Whether it is from the server's own page, from one in --origins, or from no page at all.
bool access_check_origin(const access_rules *rules, const http_request *request,
                         plain_fault *fault);

// token_check, of the token in its Authorization header. With no secret, anyone is an instructor of
// every room.
bool access_check_token(const access_rules *rules, const http_request *request, const char *room,
                        token_claims *claims, plain_fault *fault);
