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
    bool chunked;   // Its length is not known; without this, the close marks its end.
} head_manner;

// Whether the answer is a file, whose length is known though it comes in parts.
bool head_is_download(const api_request *request);

// For an API request that has its body, or the first part of it. Returns whether it was sent.
bool head_send(struct lws *socket, const api_request *request, const route_match *match,
               head_manner manner);
