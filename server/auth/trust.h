// What the headers of an HTTP request say of its sender: the way that it came, the page that made
// it, and its token. Each function that takes a fault has set it when it returns false.
#pragma once

#include "server/auth/token.h"
#include "server/net/reply.h"
#include "server/options.h"

// With neither a secret nor --open, being out of reach is all that protects the server. It then
// answers no request that came through a proxy, or by a name that a stranger may have pointed here.
bool trust_check_reach(struct lws *socket, const serve_options *options, plain_fault *fault);

// Whether it is from the server's own page, from one in --origins, or from no page at all.
bool trust_check_origin(struct lws *socket, const serve_options *options, plain_fault *fault);

// token_check, of the token in its Authorization header.
bool trust_check_token(struct lws *socket, const secret *key, const char *room,
                       token_claims *claims, plain_fault *fault);
