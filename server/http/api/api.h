// The HTTP API: checks a request, and runs its handler on a worker, so that no I/O thread waits.
#pragma once

#include "server/http/access.h"
#include "server/http/api/handlers.h"

// Fill in the first four and zero the rest.
typedef struct {
    room_threads rooms;
    file_writer *recordings; // NULL if the server has no --data.
    uploads *uploads;        // NULL if it has no --redis either.
    metrics *metrics;

    quota quota;
    worker *worker;
    worker *replay_worker; // For recordings and uploads, so that a slow disk delays nothing else.
} api;

// It is to be stopped whether or not this succeeds.
bool api_start(api *api, failure *error);

// No request may still be under way.
void api_stop(api *api);

bool api_takes_file(const http_request *request);

// As router_answer, for a path under /api.
bool api_answer(api *api, const access_rules *rules, const http_request *request,
                http_response *response);
