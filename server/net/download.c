#include "server/net/download.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene/import/file.h"
#include "server/runtime/limits.h"
#include "server/runtime/log.h"
#include "server/runtime/memory.h"

// A piece takes some tens of microseconds, so a download never holds up anyone's state.
enum { PIECE_BYTES = 64 << 10 };

// The folder may have changed since the scene was loaded, so the file is checked again.
static bool open_download(const serve_options *options, const static_file *file, download *body,
                          char etag[STATIC_FILES_ETAG_BYTES]) {
    *body = (download){.bytes = file->bytes, .size = file->size};
    memcpy(etag, file->etag, STATIC_FILES_ETAG_BYTES);
    if (!file->disk_path)
        return true;
    const char *cause = file_open_checked(file->disk_path, file->kind, &body->file);
    body->open = !cause;
    struct stat status = {0};
    if (!cause && fstat(body->file, &status) != 0)
        cause = strerror(errno);
    if (!cause && options_is_key_file(options, &status))
        cause = "it is one of the server's keys";
    if (cause) {
        LOG(LOG_NOTICE, "file_unreadable", log_text("file", file->disk_path),
            log_text("message", cause));
        download_close(body);
        return false;
    }
    body->size = status.st_size;
    snprintf(etag, STATIC_FILES_ETAG_BYTES, "\"%zx-%llx-%x\"", body->size,
             (unsigned long long)status.st_mtim.tv_sec, (unsigned)status.st_mtim.tv_nsec);
    return true;
}

void download_close(download *body) {
    if (body->open)
        close(body->file);
    *body = (download){0};
}

static int await_piece(struct lws *socket) {
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    lws_callback_on_writable(socket);
    return 0;
}

int download_start(struct lws *socket, const serve_options *options, const static_file *file,
                   const char *headers, download *body) {
    char etag[STATIC_FILES_ETAG_BYTES];
    if (!open_download(options, file, body, etag))
        return reply_finish(socket,
                            reply_text(socket, "404 Not Found", headers,
                                       "The scene names this file, but it cannot be read.\n"));
    char known[REPLY_HEADER_BYTES];
    reply_copy_header(socket, WSI_TOKEN_HTTP_IF_NONE_MATCH, known, sizeof known);
    bool unchanged = strstr(known, etag) || strcmp(known, "*") == 0;

    char *all = memory_format(
        "Content-Type: %s\r\nContent-Length: %zu\r\nETag: %s\r\nCache-Control: no-cache\r\n%s",
        file->type, body->size, etag, headers);
    bool sent = reply_head(socket, unchanged ? "304 Not Modified" : "200 OK", all);
    free(all);
    if (sent && !unchanged && body->size && !reply_has_header(socket, WSI_TOKEN_HEAD_URI))
        return await_piece(socket);
    download_close(body);
    return reply_finish(socket, sent);
}

int download_continue(struct lws *socket, download *body, byte_buffer *scratch, size_t *sent) {
    if (body->sent == body->size)
        return 0;
    if (lws_partial_buffered(socket))
        return await_piece(socket);
    size_t size = body->size - body->sent < PIECE_BYTES ? body->size - body->sent : PIECE_BYTES;
    buffer_clear(scratch);
    uint8_t *piece = (uint8_t *)memory_extend(scratch, LWS_PRE + size) + LWS_PRE;
    if (body->bytes)
        memcpy(piece, body->bytes + body->sent, size);
    else if (pread(body->file, piece, size, (off_t)body->sent) != (ssize_t)size)
        return -1; // It shrank. Only a broken connection can tell the client so.

    body->sent += size;
    *sent += size;
    bool last = body->sent == body->size;
    if (lws_write(socket, piece, size, last ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) < 0)
        return -1;
    if (!last)
        return await_piece(socket);
    download_close(body);
    return reply_finish(socket, true);
}
