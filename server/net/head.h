// The status and the headers of the API's answers.
#pragma once

#include "server/http/api/route.h"
#include "server/net/reply.h"

// How an answer is to be sent, as its request decides.
typedef struct {
    bool preflight; // It answers OPTIONS.
    bool shared;    // A page that is allowed asked for it.
    bool bodiless;  // It answers HEAD.
    bool closing;   // The connection ends with it.
    bool in_parts;  // Its handler has flushed it.
    bool chunked;   // Its length is not known; without this, the close marks its end.
} head_manner;

// For a response that has its body, or if it is `in_parts` the first of them. Returns whether the
// head was sent.
bool head_send(struct lws *socket, const http_response *response, const route_match *match,
               head_manner manner);
