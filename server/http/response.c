#include "server/http/response.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void http_response_free(http_response *response) {
    if (response->quota)
        quota_release(response->quota);
    if (response->source == BODY_ON_DISK)
        close(response->file);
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

int http_status_of(error_code code) {
    switch (code) {
    case ERROR_TOKEN_REQUIRED:
    case ERROR_BAD_TOKEN:
    case ERROR_TOKEN_EXPIRED:
        return 401;
    case ERROR_FORBIDDEN:
    case ERROR_WRONG_ROOM:
    case ERROR_BAD_ORIGIN:
        return 403;
    case ERROR_NOT_FOUND:
    case ERROR_BAD_INVITE:
    case ERROR_UNKNOWN_ROOM:
    case ERROR_UNKNOWN_OBJECT:
    case ERROR_UNKNOWN_USER:
    case ERROR_UNKNOWN_RECORDING:
    case ERROR_UNKNOWN_CHUNK:
        return 404;
    case ERROR_BAD_METHOD:
        return 405;
    case ERROR_OTHER_SCENE:
    case ERROR_NAME_TAKEN:
    case ERROR_TOO_MANY_OBJECTS:
    case ERROR_JOINTED:
    case ERROR_NOT_JOINTED:
    case ERROR_NO_BODY:
    case ERROR_NO_FLOOR:
    case ERROR_NO_ROOM:
    case ERROR_NO_STORAGE:
    case ERROR_RECORDINGS_FULL:
    case ERROR_RECORDING_UNREADABLE:
        return 409;
    case ERROR_LENGTH_REQUIRED:
        return 411;
    case ERROR_TOO_LARGE:
        return 413;
    case ERROR_RATE_LIMIT:
    case ERROR_ADDRESS_LIMIT:
    case ERROR_TOO_MANY_GUESSES:
        return 429;
    case ERROR_STORAGE:
        return 500;
    case ERROR_OVERLOADED:
    case ERROR_TOO_MANY_ROOMS:
    case ERROR_SERVER_FULL:
    case ERROR_SHUTDOWN:
    case ERROR_UNAVAILABLE:
    case ERROR_NO_MEMORY:
        return 503;
    default:
        return 400;
    }
}

const char *http_status_text(int status) {
    static const char *const TEXTS[] = {"200 OK",
                                        "201 Created",
                                        "204 No Content",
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
                                        "413 Content Too Large",
                                        "426 Upgrade Required",
                                        "429 Too Many Requests",
                                        "503 Service Unavailable"};
    for (size_t i = 0; i < sizeof TEXTS / sizeof *TEXTS; i++)
        if (strtol(TEXTS[i], NULL, 10) == status)
            return TEXTS[i];
    return "500 Internal Server Error";
}
