// Copies the head of a request from libwebsockets into an http_request.
#pragma once

#include "server/net/context.h"
#include "server/net/socket.h"

// What the headers of one request may add up to. Cookies from other programs on the same host name
// come with every request.
enum { REQUEST_HEAD_BYTES = 16 << 10 };

// `request` must be empty.
void request_read_head(struct lws *socket, const connection_limits *limits,
                       const admission *admission, http_request *request);
