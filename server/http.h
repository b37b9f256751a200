// HTTP on an I/O thread: routes a request, and sends the answer in bounded pieces.
//
// The functions that return an int are called from libwebsockets' callback, and return what it
// should.
#pragma once

#include <libwebsockets.h>

#include "server/hub.h"

#define HTTP_ROOMS "/rooms/"

enum { HTTP_PATH_BYTES = 4096 };

// The body that is still to be sent on a connection. Zero is none.
typedef struct {
    const uint8_t *bytes; // NULL for a file on disk.
    bool open;
    int file;
    size_t sent, size;
} http_download;

int http_request(struct lws *socket, const hub *server, const char *path, http_download *body);

// Sends the next piece. `scratch` is the thread's.
int http_continue(struct lws *socket, http_download *body, byte_buffer *scratch);

void http_download_close(http_download *body);

// Lets a WebSocket to a room through, and answers any other with the reason.
int http_confirm_upgrade(struct lws *socket, char *upgrade);

// The path of a GET request, decoded, or "".
void http_path(struct lws *socket, char path[HTTP_PATH_BYTES]);
