// Sends one of the site's files over HTTP, in bounded pieces.
//
// The functions that return an int are called from libwebsockets' callback, and return what it
// should.
#pragma once

#include "base/buffer.h"
#include "server/http/static_files.h"
#include "server/net/reply.h"
#include "server/options.h"

// The body that is still to be sent on a connection. Zero is none.
typedef struct {
    const uint8_t *bytes; // NULL for a file on disk.
    bool open;
    int file;
    size_t sent, size;
} download;

// Answers a request for the file, with these extra headers.
int download_start(struct lws *socket, const serve_options *options, const static_file *file,
                   const char *headers, download *body);

// Sends the next piece, and adds its size to `sent`. `scratch` is the thread's.
int download_continue(struct lws *socket, download *body, byte_buffer *scratch, size_t *sent);

void download_close(download *body);
