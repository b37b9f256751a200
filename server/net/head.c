#include "server/net/head.h"

#include <stdlib.h>

#include "server/recording/recording_dir.h"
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
static const char *status_of(const api_request *request) {
    if (request->fault.code)
        return status_of_fault(request->fault.code);
    return request->created ? "201 Created" : request->body.size ? "200 OK" : "204 No Content";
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

static bool answers(const api_request *request, recording_wish wish) {
    return request->kind == API_REQUEST_RECORDING && request->recording.wish == wish &&
           !request->fault.code;
}

bool head_is_download(const api_request *request) {
    return answers(request, RECORDING_FILE);
}

static void put_content(FILE *out, const api_request *request, head_manner manner) {
    if (request->kind == API_REQUEST_EXPORT && !request->fault.code)
        fprintf(out,
                "Content-Type: text/csv; charset=utf-8\r\n"
                "Content-Disposition: attachment; filename=\"%s-events.csv\"\r\n",
                request->room);
    else if (head_is_download(request))
        fprintf(out,
                "Content-Type: application/octet-stream\r\nContent-Length: %llu\r\n"
                "Content-Disposition: attachment; filename=\"%s" RECORDING_DIR_SUFFIX "\"\r\n",
                (unsigned long long)request->recording.size, request->recording.id.text);
    else if (answers(request, RECORDING_CHUNK))
        fputs("Content-Type: application/vnd.msgpack\r\n", out);
    else
        fputs("Content-Type: application/json\r\n", out);
    if (manner.chunked)
        fputs("Transfer-Encoding: chunked\r\n", out);
    else if (!request->more && !head_is_download(request))
        fprintf(out, "Content-Length: %zu\r\n", request->body.size);
}

bool head_send(struct lws *socket, const api_request *request, const route_match *match,
               head_manner manner) {
    char *headers = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&headers, &size);
    memory_require(out);
    fputs("Cache-Control: no-store\r\nVary: Origin\r\n", out);
    if (manner.shared)
        put_sharing(out, match, manner);
    if (request->fault.code == ERROR_BAD_METHOD || (manner.preflight && !request->fault.code))
        fprintf(out, "Allow: %s\r\n", match->methods);
    if (request->body.size)
        put_content(out, request, manner);
    if (manner.closing)
        fputs("Connection: close\r\n", out);
    memory_require(fclose(out) == 0);
    bool sent = reply_head(socket, status_of(request), headers);
    free(headers);
    return sent;
}
