// Reads an HTTP request's headers, and writes the head of its answer or a whole short one.
#pragma once

#include <libwebsockets.h>
#include <stdbool.h>

// What the headers of one request may add up to. Cookies from other programs on the same host name
// come with every request.
enum { REPLY_REQUEST_BYTES = 16 << 10, REPLY_HEADER_BYTES = 512 };

bool reply_has_header(struct lws *socket, enum lws_token_indexes header);

// "" if it is absent or too long.
void reply_copy_header(struct lws *socket, enum lws_token_indexes header, char *out, int size);

// Whether libwebsockets will read a body. After a POST, a PUT or a PATCH with no Content-Length it
// takes whatever follows for one.
bool reply_expects_body(struct lws *socket);

// Each of `headers` ends in CR LF. The body is left out for HEAD. Each returns whether it was sent.
bool reply_head(struct lws *socket, const char *status, const char *headers);
bool reply_body(struct lws *socket, const char *status, const char *headers, const char *type,
                const char *body);
bool reply_text(struct lws *socket, const char *status, const char *headers, const char *text);

// Ends the exchange, and returns what libwebsockets' callback should.
int reply_finish(struct lws *socket, bool sent);
