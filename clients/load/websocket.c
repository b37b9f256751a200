#include "clients/load/websocket.h"

#include <libwebsockets.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, section 1.3.
enum { LONGEST_HEAD = 8192, SHA1_BYTES = 20, SWITCHING_PROTOCOLS = 101 };

void websocket_request(websocket *websocket, byte_buffer *out, const char *host, const char *path,
                       const char *protocol) {
    uint64_t nonce[2];
    nonce[0] = rng_bits(&websocket->rng);
    nonce[1] = rng_bits(&websocket->rng);
    char key[32];
    lws_b64_encode_string((const char *)nonce, sizeof nonce, key, sizeof key);

    char salted[sizeof key + sizeof KEY_SUFFIX];
    unsigned char digest[SHA1_BYTES];
    snprintf(salted, sizeof salted, "%s" KEY_SUFFIX, key);
    lws_SHA1((const unsigned char *)salted, strlen(salted), digest);
    lws_b64_encode_string((const char *)digest, sizeof digest, websocket->accept,
                          sizeof websocket->accept);
    websocket->protocol = protocol;

    char request[LONGEST_HEAD];
    snprintf(
        request, sizeof request,
        "GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\nSec-WebSocket-Protocol: %s\r\n\r\n",
        path, host, key, protocol);
    buffer_append(out, request, strlen(request));
}

void websocket_send(websocket *websocket, byte_buffer *out, ws_opcode opcode, const void *bytes,
                    size_t size) {
    uint8_t header[WS_MAX_HEADER], mask[WS_MASK_BYTES];
    size_t header_size = ws_write_header(header, opcode, size);
    header[1] |= WS_MASKED;
    buffer_append(out, header, header_size);
    memcpy(mask, &(uint64_t){rng_bits(&websocket->rng)}, sizeof mask);
    buffer_append(out, mask, sizeof mask);
    uint8_t *masked = buffer_extend(out, size);
    size_t i = 0;
    for (uint32_t word, key; masked && i + sizeof word <= size; i += sizeof word) {
        memcpy(&key, mask, sizeof key);
        memcpy(&word, (const uint8_t *)bytes + i, sizeof word);
        word ^= key;
        memcpy(masked + i, &word, sizeof word);
    }
    for (; masked && i < size; i++)
        masked[i] = ((const uint8_t *)bytes)[i] ^ mask[i % sizeof mask];
}

__attribute__((format(printf, 3, 4))) static websocket_item
end(websocket *websocket, websocket_event event, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(websocket->why, sizeof websocket->why, format, arguments);
    va_end(arguments);
    websocket->unread = websocket->end;
    return (websocket_item){.event = event};
}

void websocket_feed(websocket *websocket, void *bytes, size_t size) {
    websocket->unread = bytes;
    websocket->end = websocket->unread + size;
}

static bool has_header(const char *response, const char *name, const char *value) {
    const char *found = strcasestr(response, name);
    if (!found)
        return false;
    found += strlen(name);
    found += strspn(found, " \t");
    return strcspn(found, " \t\r") == strlen(value) && strncmp(found, value, strlen(value)) == 0;
}

static websocket_item read_response(websocket *websocket) {
    static const char VERSION[] = "HTTP/1.";
    byte_buffer *held = &websocket->held;
    buffer_append(held, websocket->unread, websocket->end - websocket->unread);
    if (held->failed)
        return end(websocket, WEBSOCKET_BROKEN, "no memory for a message");
    char response[LONGEST_HEAD + 1] = {0};
    size_t size = held->size < LONGEST_HEAD ? held->size : LONGEST_HEAD;
    memcpy(response, held->bytes, size);
    char *blank = strstr(response, "\r\n\r\n");
    if ((size >= strlen(VERSION) && strncmp(response, VERSION, strlen(VERSION)) != 0) ||
        (!blank && size == LONGEST_HEAD))
        return end(websocket, WEBSOCKET_BROKEN, "the answer to the handshake is not HTTP");
    websocket->unread = websocket->end - (blank ? held->size - (blank + 4 - response) : 0);
    if (!blank)
        return (websocket_item){.event = WEBSOCKET_WAITING};
    blank[2] = '\0';
    long status = strtol(response + strlen("HTTP/1.1"), NULL, 10);
    if (status != SWITCHING_PROTOCOLS)
        return end(websocket, WEBSOCKET_BROKEN, "the WebSocket was refused with HTTP status %ld",
                   status);
    if (!has_header(response, "\nSec-WebSocket-Accept:", websocket->accept))
        return end(websocket, WEBSOCKET_BROKEN, "the handshake has the wrong Sec-WebSocket-Accept");
    if (!has_header(response, "\nSec-WebSocket-Protocol:", websocket->protocol))
        return end(websocket, WEBSOCKET_BROKEN, "the server does not speak %s",
                   websocket->protocol);
    websocket->open = true;
    return (websocket_item){.event = WEBSOCKET_OPENED};
}

// What is wrong with the frame that is being read, as soon as its header shows it; or NULL.
static const char *flaw(const websocket *websocket, ws_piece piece) {
    const ws_parser *parser = &websocket->parser;
    if (parser->header[1] & WS_MASKED)
        return "a frame with a mask";
    if (parser->length > WEBSOCKET_MAX_MESSAGE ||
        websocket->held.size + piece.size > WEBSOCKET_MAX_MESSAGE)
        return "a message of over 64 MiB";
    return piece.opcode == WS_TEXT      ? "a text frame"
           : piece.opcode == WS_INVALID ? piece.bytes
                                        : NULL;
}

// WEBSOCKET_WAITING here means only that this piece completes nothing.
static websocket_item take(websocket *websocket, ws_piece piece) {
    const uint8_t *bytes = piece.bytes;
    if (piece.opcode == WS_CLOSE) {
        if (piece.size < 2)
            return end(websocket, WEBSOCKET_CLOSED, "the server closed the connection");
        return end(websocket, WEBSOCKET_CLOSED, "the server closed the connection with code %d",
                   bytes[0] << 8 | bytes[1]);
    }
    if (piece.opcode != WS_BINARY)
        return (websocket_item){piece.opcode == WS_PING ? WEBSOCKET_PING : WEBSOCKET_WAITING, bytes,
                                piece.size};
    byte_buffer *held = &websocket->held;
    if (piece.last && held->size == 0)
        return (websocket_item){WEBSOCKET_MESSAGE, bytes, piece.size};
    buffer_append(held, bytes, piece.size);
    if (held->failed)
        return end(websocket, WEBSOCKET_BROKEN, "no memory for a message");
    return (websocket_item){piece.last ? WEBSOCKET_MESSAGE : WEBSOCKET_WAITING, held->bytes,
                            held->size};
}

websocket_item websocket_next(websocket *websocket) {
    if (websocket->open && !websocket->parser.message)
        buffer_clear(&websocket->held);
    websocket_item item = {.event = WEBSOCKET_WAITING};
    while (item.event == WEBSOCKET_WAITING && websocket->unread < websocket->end) {
        if (!websocket->open)
            return read_response(websocket);
        ws_piece piece;
        bool parsed = ws_parse(&websocket->parser, &websocket->unread, websocket->end, &piece);
        const char *wrong = flaw(websocket, piece);
        if (wrong)
            return end(websocket, WEBSOCKET_BROKEN, "the server sent %s", wrong);
        if (parsed)
            item = take(websocket, piece);
    }
    return item;
}

void websocket_free(websocket *websocket) {
    buffer_free(&websocket->held);
}
