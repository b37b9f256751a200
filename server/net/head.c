#include "server/net/head.h"

#include <stdlib.h>

#include "server/runtime/memory.h"

static const char *status_of_fault(error_code code) {
    switch (code) {
    case ERROR_TOKEN_REQUIRED:
    case ERROR_BAD_TOKEN:
    case ERROR_TOKEN_EXPIRED:
        return "401 Unauthorized\r\nWWW-Authenticate: Bearer";
    case ERROR_FORBIDDEN:
    case ERROR_WRONG_ROOM:
    case ERROR_BAD_ORIGIN:
        return "403 Forbidden";
    case ERROR_NOT_FOUND:
    case ERROR_UNKNOWN_ROOM:
    case ERROR_UNKNOWN_OBJECT:
    case ERROR_UNKNOWN_USER:
    case ERROR_UNKNOWN_RECORDING:
    case ERROR_UNKNOWN_CHUNK:
        return "404 Not Found";
    case ERROR_BAD_METHOD:
        return "405 Method Not Allowed";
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
        return "409 Conflict";
    case ERROR_LENGTH_REQUIRED:
        return "411 Length Required";
    case ERROR_TOO_LARGE:
        return "413 Content Too Large";
    case ERROR_RATE_LIMIT:
    case ERROR_ADDRESS_LIMIT:
        return "429 Too Many Requests\r\nRetry-After: 1";
    case ERROR_STORAGE:
        return "500 Internal Server Error";
    case ERROR_OVERLOADED:
    case ERROR_TOO_MANY_ROOMS:
    case ERROR_SERVER_FULL:
    case ERROR_SHUTDOWN:
    case ERROR_UNAVAILABLE:
    case ERROR_NO_MEMORY:
        return "503 Service Unavailable\r\nRetry-After: 5";
    default:
        return "400 Bad Request";
    }
}

// With any header that the status calls for.
static const char *status_of(const http_response *response) {
    if (response->fault.code)
        return status_of_fault(response->fault.code);
    return response->created ? "201 Created" : response->body.size ? "200 OK" : "204 No Content";
}

// No cookie counts here, so whichever page is allowed can be told that any is.
static void put_sharing(FILE *out, const route_match *match, head_manner manner) {
    fputs("Access-Control-Allow-Origin: *\r\n"
          "Access-Control-Expose-Headers: Content-Disposition, Retry-After\r\n",
          out);
    if (manner.preflight)
        fprintf(out,
                "Access-Control-Allow-Methods: %s\r\nAccess-Control-Max-Age: 600\r\n"
                "Access-Control-Allow-Headers: Authorization, Content-Type\r\n",
                match->methods);
}

static void put_content(FILE *out, const http_response *response, head_manner manner) {
    fprintf(out, "Content-Type: %s\r\n",
            response->content_type ? response->content_type : "application/json");
    if (*response->filename)
        fprintf(out, "Content-Disposition: attachment; filename=\"%s\"\r\n", response->filename);
    uint64_t length = manner.in_parts ? response->length : response->body.size;
    if (manner.chunked)
        fputs("Transfer-Encoding: chunked\r\n", out);
    else if (length)
        fprintf(out, "Content-Length: %llu\r\n", (unsigned long long)length);
}

bool head_send(struct lws *socket, const http_response *response, const route_match *match,
               head_manner manner) {
    char *headers = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&headers, &size);
    memory_require(out);
    fputs("Cache-Control: no-store\r\nVary: Origin\r\n", out);
    if (manner.shared)
        put_sharing(out, match, manner);
    if (response->fault.code == ERROR_BAD_METHOD || (manner.preflight && !response->fault.code))
        fprintf(out, "Allow: %s\r\n", match->methods);
    if (response->body.size)
        put_content(out, response, manner);
    if (manner.closing)
        fputs("Connection: close\r\n", out);
    memory_require(fclose(out) == 0);
    bool sent = reply_head(socket, status_of(response), headers);
    free(headers);
    return sent;
}
