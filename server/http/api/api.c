#include "server/http/api/api.h"

#include <string.h>

#include "server/http/api/arguments.h"
#include "server/runtime/memory.h"

bool api_start(api *api, failure *error) {
    pthread_mutex_init(&api->quota.lock, NULL);
    api->worker =
        worker_start((worker_options){"holdfast-api", .most_waiting = LIMIT_REQUESTS}, error);
    api->replay_worker =
        worker_start((worker_options){"holdfast-replay", .most_waiting = LIMIT_REQUESTS}, error);
    return api->worker && api->replay_worker;
}

void api_stop(api *api) {
    worker_stop(api->worker);
    worker_stop(api->replay_worker);
}

static void run_handler(void *argument) {
    const api_job *job = argument;
    const route *route = job->match->found;
    api_request request = {.rooms = &job->api->rooms,
                           .recordings = job->api->recordings,
                           .path = job->match->path,
                           .caller = *job->caller,
                           .query = job->request->query,
                           .decoder = plain_decoder_create()};
    memory_require(request.decoder);
    byte_buffer packed = {0};
    plain_fault *fault = &job->response->fault;
    if (arguments_check_query(&request, route->parameters, fault) &&
        arguments_open_body(&request, &job->request->body, route->keys, &packed, fault))
        route->handler(&request, job->response);
    memory_require(!job->response->body.failed);
    buffer_free(&packed);
    plain_decoder_free(request.decoder);
    job->done(job->response);
}

void api_submit(api_job job) {
    bool of_recordings = strstr(job.match->found->path, "/recordings");
    worker_post(of_recordings ? job.api->replay_worker : job.api->worker, run_handler, &job,
                sizeof job);
}
