// HTTP on an I/O thread: decides what answers a request, and whether it may become a WebSocket.
//
// The functions that return an int are called from libwebsockets' callback, and return what it
// should.
#pragma once

#include "server/net/download.h"
#include "server/server.h"

#define HTTP_ROOMS "/rooms/"

enum { HTTP_PATH_BYTES = 4096 };

typedef struct {
    struct lws *socket;
    server *server;
    const admission *pass;
} http_caller;

int http_route(http_caller caller, const char *path, download *body);

// Lets a WebSocket to a room through, and answers any other with the reason.
int http_confirm_upgrade(http_caller caller, char *upgrade);

// The path of a GET request, decoded, or "".
void http_path(struct lws *socket, char path[HTTP_PATH_BYTES]);

// Who made the request, behind any trusted proxies.
address http_client(http_caller caller);

// Whether the request came in the clear to a port that speaks TLS.
bool http_lacks_tls(http_caller caller);
