// The HTTP API: runs each request's handler on a worker, so that no I/O thread waits for it.
#pragma once

#include "server/http/api/quota.h"
#include "server/http/api/route.h"
#include "server/http/request.h"

// Fill in the first two and zero the rest.
typedef struct {
    room_threads rooms;
    file_writer *recordings; // NULL if the server has no --data.

    quota quota;
    worker *worker;
    worker *replay_worker; // For recordings, so that a slow disk delays nothing else.
} api;

// It is to be stopped whether or not this succeeds.
bool api_start(api *api, failure *error);

// No request may still be under way.
void api_stop(api *api);

typedef struct {
    const api *api;
    const route_match *match;
    const api_caller *caller;
    const http_request *request;
    http_response *response;
    void (*done)(http_response *response); // Called on the worker. All of these last until then.
} api_job;

void api_submit(api_job job);
