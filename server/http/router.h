// Decides what answers an HTTP request, and whether it may become a WebSocket. It runs on the I/O
// threads, and knows no socket.
#pragma once

#include <stdio.h>

#include "server/auth/invitation.h"
#include "server/http/api/api.h"
#include "server/http/static_files.h"

#define ROUTER_ROOMS "/rooms/"

typedef struct {
    access_rules access;
    const static_files *files;
    invitations *invitations;
    api *api;
    storage *storage;
    const atomic_bool *draining;
    metrics *metrics;
    void (*print_metrics)(void *owner, FILE *out); // Writes the body of /metrics.
    void *owner;
} router;

// Whether the request is to be answered before its body is read, so that a large body is taken only
// from someone who may send it. A handler then gets that from `response->receive`.
static inline bool router_streams_body(const http_request *request) {
    return api_takes_file(request);
}

// Returns true if the response is complete. Otherwise an API handler has both until it calls
// `response->finish`.
bool router_answer(const router *router, const http_request *request, http_response *response);

// Lets a WebSocket to a room through. For any other it returns false, and answers with the reason.
bool router_accepts_websocket(const router *router, const http_request *request,
                              http_response *response);
