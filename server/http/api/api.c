#include "server/http/api/api.h"

#include "server/http/api/arguments.h"
#include "server/http/api/route.h"
#include "server/http/api/to_json.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

#define JSON "application/json"

typedef struct {
    api *api;
    const http_request *request;
    http_response *response;
    route_match match;
    api_caller caller;
} api_job;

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

static void answer_fault(const api_job *job) {
    http_response *response = job->response;
    const plain_fault *fault = &response->fault;
    refusal_record(job->api->metrics, fault->code, fault->message, job->request->client,
                   job->match.path.room);
    http_set_error_status(response, fault->code, 1);
    if (fault->code == ERROR_BAD_METHOD)
        http_add_header(response, "Allow: %s", job->match.methods);
    response->content_type = JSON;
    buffer_clear(&response->body);
    json_write_answer(
        fault_to_json(fault->code, response->message ? response->message : fault->message),
        &response->body);
}

// ---- On a worker

static void run_handler(void *argument) {
    const api_job *job = argument;
    const route *route = job->match.found;
    http_response *response = job->response;
    api_request request = {.rooms = &job->api->rooms,
                           .recordings = job->api->recordings,
                           .replay_worker = job->api->replay_worker,
                           .uploads = job->api->uploads,
                           .http = job->request,
                           .path = job->match.path,
                           .caller = job->caller,
                           .query = job->request->query,
                           .decoder = plain_decoder_create()};
    memory_require(request.decoder);
    byte_buffer packed = {0};
    size_t common_headers = response->headers.size;
    response->status = 200;
    response->content_type = JSON;
    if (arguments_check_query(&request, route->parameters, &response->fault) &&
        arguments_open_body(&request, &job->request->body, route->keys, &packed, &response->fault))
        route->handler(&request, response);
    memory_require(!response->body.failed);
    if (response->fault.code && !response->in_parts) {
        response->headers.size = common_headers;
        answer_fault(job);
    } else if (!response->in_parts) {
        response->status = response->created ? 201 : response->body.size ? 200 : 204;
    }
    buffer_free(&packed);
    plain_decoder_free(request.decoder);
    response->finish(response);
}

// ---- On the I/O thread. Each check that returns false has set the fault.

static bool check_source(const access_rules *rules, const http_request *request,
                         plain_fault *fault) {
    // A server that is full is when its operator most needs the API.
    if (request->refusal.code && request->refusal.code != ERROR_SERVER_FULL) {
        *fault = request->refusal;
        return false;
    }
    if (access_lacks_tls(rules, request))
        return fault_set(fault, ERROR_INVALID, "this port speaks TLS: use https");
    return access_check_reach(rules, request, fault) && access_check_origin(rules, request, fault);
}

static bool check_token(const access_rules *rules, api_job *job, plain_fault *fault) {
    const char *room = job->match.path.room;
    token_claims claims;
    if (!access_check_token(rules, job->request, *room ? room : NULL, &claims, fault))
        return false;
    const route *route = job->match.found;
    job->caller.is_instructor = claims.role == ROLE_INSTRUCTOR;
    if (!job->caller.is_instructor &&
        (claims.metrics_only || !route || route->callers != FOR_ANY_ROLE))
        return fault_set(fault, ERROR_FORBIDDEN,
                         "the API needs an instructor's token, and this one's role is %s",
                         token_role_name(&claims));
    memcpy(job->caller.subject, claims.subject, sizeof job->caller.subject);
    if (strcmp(claims.room, TOKEN_ANY_ROOM) != 0)
        memcpy(job->caller.only_room, claims.room, sizeof job->caller.only_room);
    return !route || route->callers != FOR_INSTRUCTORS_OF_ALL || !*job->caller.only_room ||
           fault_set(
               fault, ERROR_FORBIDDEN,
               "scenes are shared by all rooms, so changing one needs an instructor's token for *");
}

static bool check_length(const http_request *request, const route *route, plain_fault *fault) {
    if (request->length_unknown)
        return fault_set(
            fault, ERROR_LENGTH_REQUIRED,
            "a body needs a Content-Length that is a number, and no Transfer-Encoding");
    return request->length <= LIMIT_BODY_BYTES || (route && route->takes_file) ||
           fault_set(fault, ERROR_TOO_LARGE, "the body is larger than the limit of %d bytes",
                     LIMIT_BODY_BYTES);
}

// No cookie counts here, so whichever page is allowed can be told that any is.
static void add_cors_headers(const api_job *job, bool preflight) {
    http_response *response = job->response;
    http_add_header(response, "Access-Control-Allow-Origin: *");
    http_add_header(response, "Access-Control-Expose-Headers: Content-Disposition, Retry-After");
    if (!preflight)
        return;
    http_add_header(response, "Access-Control-Allow-Methods: %s", job->match.methods);
    http_add_header(response, "Access-Control-Max-Age: 600");
    http_add_header(response, "Access-Control-Allow-Headers: Authorization, Content-Type%s",
                    *job->match.path.scene ? ", If-None-Match" : "");
}

// A stranger learns nothing of the paths, but a preflight comes with no token.
static bool check_request(const access_rules *rules, api_job *job, bool preflight,
                          plain_fault *fault) {
    const http_request *request = job->request;
    plain_fault route_fault = {ERROR_NONE, ""};
    route_find(http_method_is(request, "HEAD") ? "GET" : request->method, request->path,
               &job->match, &route_fault);
    if (!check_source(rules, request, fault))
        return false;
    if (*request->headers[HEADER_ORIGIN])
        add_cors_headers(job, preflight);
    if (!preflight && !check_token(rules, job, fault))
        return false;
    if (!preflight || !*job->match.methods)
        *fault = route_fault;
    return !fault->code && check_length(request, job->match.found, fault);
}

bool api_takes_file(const http_request *request) {
    route_match match = {0};
    route_find(request->method, request->path, &match, &(plain_fault){0});
    return match.found && match.found->takes_file;
}

bool api_answer(api *api, const access_rules *rules, const http_request *request,
                http_response *response) {
    api_job job = {api, request, .response = response};
    bool preflight = http_method_is(request, "OPTIONS");
    http_add_header(response, "Cache-Control: no-store");
    http_add_header(response, "Vary: Origin");
    if (!check_request(rules, &job, preflight, &response->fault) ||
        (!preflight &&
         !quota_claim(&api->quota, job.caller.is_instructor ? job.match.path.room : NULL,
                      clock_now(), &response->fault))) {
        answer_fault(&job);
        return true;
    }
    if (preflight) {
        response->status = 204;
        http_add_header(response, "Allow: %s", job.match.methods);
        return true;
    }
    response->quota = &api->quota;
    const route *route = job.match.found;
    worker_post(route->reads_files || route->takes_file ? api->replay_worker : api->worker,
                run_handler, &job, sizeof job);
    return false;
}
