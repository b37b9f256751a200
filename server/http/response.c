#include "server/http/response.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void http_response_free(http_response *response) {
    if (response->quota)
        quota_release(response->quota);
    if (response->source == BODY_ON_DISK)
        close(response->file);
    served_scene_release(response->scene);
    free(response->message);
    buffer_free(&response->headers);
    buffer_free(&response->body);
    *response = (http_response){0};
}

void http_set_text(http_response *response, int status, const char *text) {
    response->status = status;
    response->content_type = "text/plain; charset=utf-8";
    http_add_header(response, "Cache-Control: no-store");
    memory_append(&response->body, text, strlen(text));
}

void http_set_error_status(http_response *response, error_code code, int retry_seconds) {
    response->status = http_status_of(code);
    if (response->status == 401)
        http_add_header(response, "WWW-Authenticate: Bearer");
    if (response->status == 429 || response->status == 503)
        http_add_header(response, "Retry-After: %d", response->status == 429 ? retry_seconds : 5);
}

void http_set_long_fault(http_response *response, error_code code, const char *message) {
    fault_set(&response->fault, code, "%s", message);
    response->message = memory_format("%s", message);
}

int http_status_of(error_code code) {
    static const int STATUSES[ERROR_COUNT] = {
        [ERROR_TOKEN_REQUIRED] = 401,
        [ERROR_BAD_TOKEN] = 401,
        [ERROR_TOKEN_EXPIRED] = 401,
        [ERROR_FORBIDDEN] = 403,
        [ERROR_WRONG_ROOM] = 403,
        [ERROR_BAD_ORIGIN] = 403,
        [ERROR_NOT_FOUND] = 404,
        [ERROR_BAD_INVITE] = 404,
        [ERROR_UNKNOWN_ROOM] = 404,
        [ERROR_UNKNOWN_OBJECT] = 404,
        [ERROR_UNKNOWN_LAYER] = 404,
        [ERROR_UNKNOWN_USER] = 404,
        [ERROR_UNKNOWN_RECORDING] = 404,
        [ERROR_UNKNOWN_CHUNK] = 404,
        [ERROR_BAD_METHOD] = 405,
        [ERROR_OTHER_SCENE] = 409,
        [ERROR_NAME_TAKEN] = 409,
        [ERROR_TOO_MANY_OBJECTS] = 409,
        [ERROR_JOINTED] = 409,
        [ERROR_NOT_JOINTED] = 409,
        [ERROR_BLOCKED] = 409,
        [ERROR_NO_BODY] = 409,
        [ERROR_NO_FLOOR] = 409,
        [ERROR_NO_ROOM] = 409,
        [ERROR_NO_STORAGE] = 409,
        [ERROR_RECORDINGS_FULL] = 409,
        [ERROR_RECORDING_UNREADABLE] = 409,
        [ERROR_SCENE_IN_USE] = 409,
        [ERROR_NOT_UPLOADED] = 409,
        [ERROR_UPLOADS_FULL] = 409,
        [ERROR_LENGTH_REQUIRED] = 411,
        [ERROR_SCENE_EXISTS] = 412,
        [ERROR_TOO_LARGE] = 413,
        [ERROR_RATE_LIMIT] = 429,
        [ERROR_ADDRESS_LIMIT] = 429,
        [ERROR_TOO_MANY_GUESSES] = 429,
        [ERROR_STORAGE] = 500,
        [ERROR_OVERLOADED] = 503,
        [ERROR_TOO_MANY_ROOMS] = 503,
        [ERROR_SERVER_FULL] = 503,
        [ERROR_SHUTDOWN] = 503,
        [ERROR_UNAVAILABLE] = 503,
        [ERROR_NO_MEMORY] = 503,
    };
    return STATUSES[code] ? STATUSES[code] : 400;
}

const char *http_status_text(int status) {
    static const char *const TEXTS[] = {"200 OK",
                                        "201 Created",
                                        "204 No Content",
                                        "206 Partial Content",
                                        "302 Found",
                                        "304 Not Modified",
                                        "307 Temporary Redirect",
                                        "400 Bad Request",
                                        "401 Unauthorized",
                                        "403 Forbidden",
                                        "404 Not Found",
                                        "405 Method Not Allowed",
                                        "409 Conflict",
                                        "411 Length Required",
                                        "412 Precondition Failed",
                                        "413 Content Too Large",
                                        "416 Range Not Satisfiable",
                                        "426 Upgrade Required",
                                        "429 Too Many Requests",
                                        "503 Service Unavailable"};
    for (size_t i = 0; i < sizeof TEXTS / sizeof *TEXTS; i++)
        if (strtol(TEXTS[i], NULL, 10) == status)
            return TEXTS[i];
    return "500 Internal Server Error";
}
