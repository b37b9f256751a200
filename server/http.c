#include "server/http.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/limits.h"
#include "server/log.h"
#include "server/memory.h"

// A piece takes some tens of microseconds, so a download never holds up anyone's state.
enum { PIECE_BYTES = 64 << 10, HEAD_BYTES = 2048, HEADER_BYTES = 512 };

static bool has_header(struct lws *socket, enum lws_token_indexes header) {
    return lws_hdr_total_length(socket, header) > 0;
}

// "" if it is absent or too long.
static void copy_header(struct lws *socket, enum lws_token_indexes header, char *out, int size) {
    if (lws_hdr_copy(socket, out, size, header) <= 0)
        *out = '\0';
}

void http_path(struct lws *socket, char path[HTTP_PATH_BYTES]) {
    copy_header(socket, WSI_TOKEN_GET_URI, path, HTTP_PATH_BYTES);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Only HTTP/1.1 is spoken, and a short answer has to go out in one write, so heads are plain text.
static bool send_head(struct lws *socket, const char *status, const char *headers,
                      const char *body) {
    char bytes[LWS_PRE + HEAD_BYTES];
    int size = snprintf(bytes + LWS_PRE, HEAD_BYTES,
                        "HTTP/1.1 %s\r\nX-Content-Type-Options: nosniff\r\n%s\r\n%s", status,
                        headers, has_header(socket, WSI_TOKEN_HEAD_URI) ? "" : body);
    return size < HEAD_BYTES &&
           lws_write(socket, (uint8_t *)bytes + LWS_PRE, size, LWS_WRITE_HTTP_HEADERS) == size;
}

static bool send_text(struct lws *socket, const char *status, const char *extra, const char *text) {
    char headers[HEADER_BYTES];
    snprintf(headers, sizeof headers,
             "Content-Type: text/plain; charset=utf-8\r\nContent-Length: %zu\r\n"
             "Cache-Control: no-store\r\n%s",
             strlen(text), extra);
    return send_head(socket, status, headers, text);
}

static int finish(struct lws *socket, bool sent) {
    return sent && lws_http_transaction_completed(socket) == 0 ? 0 : -1;
}

static bool is_local_origin(const char *origin) {
    static const char *const hosts[] = {"localhost", "127.0.0.1", "[::1]"};
    const char *host = strstr(origin, "://");
    for (size_t i = 0; host && i < sizeof hosts / sizeof *hosts; i++) {
        const char *name = host + strlen("://");
        if (starts_with(name, hosts[i]) && strchr(":", name[strlen(hosts[i])]))
            return true;
    }
    return false;
}

// Pages from elsewhere may draw a scene. But a server that is not open to the network should not
// hand its models to whatever site its owner visits, so there they must be local too.
static const char *scene_headers(struct lws *socket, const hub *server) {
#define SCENE_HEADERS "Content-Security-Policy: sandbox\r\nVary: Origin\r\n"
    char origin[HEADER_BYTES];
    copy_header(socket, WSI_TOKEN_ORIGIN, origin, sizeof origin);
    return server->options->open || is_local_origin(origin) ? SCENE_HEADERS
               "Access-Control-Allow-Origin: *\r\n"
                                                            : SCENE_HEADERS;
}

static bool open_download(const site_file *file, http_download *body, char etag[SITE_ETAG_BYTES]) {
    *body = (http_download){.bytes = file->bytes, .size = file->size};
    memcpy(etag, file->etag, SITE_ETAG_BYTES);
    if (!file->disk_path)
        return true;
    body->file = open(file->disk_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    body->open = body->file >= 0;
    struct stat status;
    bool found = body->open && fstat(body->file, &status) == 0;
    if (!found || !S_ISREG(status.st_mode)) {
        log_line("cannot serve %s: %s", file->disk_path, found ? "not a file" : strerror(errno));
        http_download_close(body);
        return false;
    }
    body->size = status.st_size;
    snprintf(etag, SITE_ETAG_BYTES, "\"%zx-%llx-%x\"", body->size,
             (unsigned long long)status.st_mtim.tv_sec, (unsigned)status.st_mtim.tv_nsec);
    return true;
}

void http_download_close(http_download *body) {
    if (body->open)
        close(body->file);
    *body = (http_download){0};
}

static int await_piece(struct lws *socket) {
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, TIME_FOR_PIECE);
    lws_callback_on_writable(socket);
    return 0;
}

static int send_file(struct lws *socket, const hub *server, const site_file *file,
                     http_download *body) {
    char etag[SITE_ETAG_BYTES];
    if (!open_download(file, body, etag))
        return finish(socket, send_text(socket, "404 Not Found", "",
                                        "The scene names this file, but it cannot be read.\n"));
    char known[HEADER_BYTES];
    copy_header(socket, WSI_TOKEN_HTTP_IF_NONE_MATCH, known, sizeof known);
    bool unchanged = strstr(known, etag) || strcmp(known, "*") == 0;

    char headers[HEADER_BYTES];
    snprintf(headers, sizeof headers,
             "Content-Type: %s\r\nContent-Length: %zu\r\nETag: %s\r\nCache-Control: no-cache\r\n%s",
             file->type, body->size, etag, file->of_scene ? scene_headers(socket, server) : "");
    bool sent = send_head(socket, unchanged ? "304 Not Modified" : "200 OK", headers, "");
    if (sent && !unchanged && body->size && !has_header(socket, WSI_TOKEN_HEAD_URI))
        return await_piece(socket);
    http_download_close(body);
    return finish(socket, sent);
}

static bool send_metrics(struct lws *socket, const hub *server) {
    char text[HEAD_BYTES - HEADER_BYTES] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (!out)
        return false;
    metrics_print(&server->counts, out);
    return fclose(out) == 0 && send_text(socket, "200 OK", "", text);
}

int http_request(struct lws *socket, const hub *server, const char *path, http_download *body) {
    // After a POST with no Content-Length, libwebsockets takes the next request for its body.
    if (!has_header(socket, WSI_TOKEN_GET_URI) && !has_header(socket, WSI_TOKEN_HEAD_URI))
        return finish(socket, send_text(socket, "405 Method Not Allowed",
                                        "Allow: GET, HEAD\r\nConnection: close\r\n",
                                        "Only GET and HEAD are supported.\n"));
    if (strcmp(path, "/healthz") == 0)
        return finish(socket, send_text(socket, "200 OK", "", "ok\n"));
    if (strcmp(path, "/metrics") == 0)
        return finish(socket, send_metrics(socket, server));
    if (starts_with(path, HTTP_ROOMS))
        return finish(
            socket, send_text(socket, "426 Upgrade Required",
                              "Upgrade: websocket\r\nConnection: Upgrade\r\n",
                              "A room is a WebSocket. In a browser, open /?room=NAME instead.\n"));
    const site_file *file = site_find(&server->files, path);
    if (file)
        return send_file(socket, server, file, body);
    return finish(socket, send_text(socket, "404 Not Found", "",
                                    "There is nothing at this path. The web client is at /.\n"));
}

int http_continue(struct lws *socket, http_download *body, byte_buffer *scratch) {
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
    bool last = body->sent == body->size;
    if (lws_write(socket, piece, size, last ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) < 0)
        return -1;
    if (!last)
        return await_piece(socket);
    http_download_close(body);
    return finish(socket, true);
}

static bool offers_our_protocol(struct lws *socket) {
    char offered[HEADER_BYTES];
    copy_header(socket, WSI_TOKEN_PROTOCOL, offered, sizeof offered);
    char *rest = NULL;
    for (char *name = strtok_r(offered, ", \t", &rest); name; name = strtok_r(NULL, ", \t", &rest))
        if (strcmp(name, PROTO_PLAIN) == 0 || strcmp(name, PROTO_PACKED) == 0)
            return true;
    return !has_header(socket, WSI_TOKEN_PROTOCOL);
}

int http_confirm_upgrade(struct lws *socket, char *upgrade) {
    if (strcasecmp(upgrade, "websocket") != 0) {
        // Some clients offer h2c with every request. With the offer blanked, libwebsockets carries
        // on in HTTP/1.1; it has no other way to decline.
        *upgrade = '\0';
        return 0;
    }
    char path[HTTP_PATH_BYTES];
    http_path(socket, path);
    const char *closing = "Connection: close\r\n";
    bool sent;
    if (!starts_with(path, HTTP_ROOMS))
        sent = send_text(socket, "404 Not Found", closing, "A WebSocket goes to /rooms/NAME.\n");
    else if (!offers_our_protocol(socket))
        sent = send_text(socket, "400 Bad Request", closing,
                         "Offer the subprotocol " PROTO_PLAIN " or " PROTO_PACKED ", or none.\n");
    else
        return 0;
    return sent ? 1 : -1;
}
