#include "clients/load/websocket.h"

#include <libwebsockets.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, section 1.3.
enum { LONGEST_RESPONSE = 8192, SHA1_BYTES = 20, SWITCHING_PROTOCOLS = 101 };

// The first two bytes of a frame.
enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0f, MASKED = 0x80, LENGTH = 0x7f };
enum { LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127 };

typedef struct {
    bool final;
    websocket_opcode opcode;
    const uint8_t *payload;
    size_t size;
} frame;

void websocket_request(websocket *link, byte_buffer *out, const char *host, const char *path,
                       const char *protocol) {
    uint64_t nonce[2];
    nonce[0] = dice_bits(&link->chance);
    nonce[1] = dice_bits(&link->chance);
    char key[32];
    lws_b64_encode_string((const char *)nonce, sizeof nonce, key, sizeof key);

    char salted[sizeof key + sizeof KEY_SUFFIX];
    unsigned char digest[SHA1_BYTES];
    snprintf(salted, sizeof salted, "%s" KEY_SUFFIX, key);
    lws_SHA1((const unsigned char *)salted, strlen(salted), digest);
    lws_b64_encode_string((const char *)digest, sizeof digest, link->accept, sizeof link->accept);
    link->protocol = protocol;

    const char *parts[] = {"GET ",
                           path,
                           " HTTP/1.1\r\nHost: ",
                           host,
                           "\r\nUpgrade: websocket\r\nConnection: Upgrade",
                           "\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ",
                           key,
                           "\r\nSec-WebSocket-Protocol: ",
                           protocol,
                           "\r\n\r\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        buffer_append(out, parts[i], strlen(parts[i]));
}

void websocket_send(websocket *link, byte_buffer *out, websocket_opcode opcode, const void *bytes,
                    size_t size) {
    bool small = size < LENGTH_IN_2_BYTES;
    uint8_t header[] = {(uint8_t)(FINAL | opcode),
                        (uint8_t)(MASKED | (small ? size : LENGTH_IN_2_BYTES)),
                        (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(out, header, small ? 2 : 4);
    uint8_t mask[4];
    memcpy(mask, &(uint64_t){dice_bits(&link->chance)}, sizeof mask);
    buffer_append(out, mask, sizeof mask);
    uint8_t *masked = buffer_extend(out, size);
    for (size_t i = 0; masked && i < size; i++)
        masked[i] = ((const uint8_t *)bytes)[i] ^ mask[i % sizeof mask];
}

__attribute__((format(printf, 3, 4))) static websocket_item
end(websocket *link, websocket_news news, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->why, sizeof link->why, format, arguments);
    va_end(arguments);
    link->unread_size = 0;
    return (websocket_item){.news = news};
}

void websocket_feed(websocket *link, const void *bytes, size_t size) {
    if (link->held.size > 0) {
        buffer_append(&link->held, bytes, size);
        bytes = link->held.bytes;
        size = link->held.size;
    }
    link->unread = bytes;
    link->unread_size = size;
}

static void consume(websocket *link, size_t size) {
    link->unread += size;
    link->unread_size -= size;
}

static websocket_item wait_for_more(websocket *link) {
    byte_buffer *held = &link->held;
    if (held->size == 0 && link->unread_size > 0) {
        buffer_append(held, link->unread, link->unread_size);
    } else if (link->unread_size < held->size) {
        memmove(held->bytes, link->unread, link->unread_size);
        held->size = link->unread_size;
    }
    if (held->failed)
        return end(link, WEBSOCKET_BROKEN, "no memory for a message");
    link->unread = held->bytes;
    return (websocket_item){.news = WEBSOCKET_WAITING};
}

static bool has_header(const char *response, const char *name, const char *value) {
    const char *found = strcasestr(response, name);
    if (!found)
        return false;
    found += strlen(name);
    found += strspn(found, " \t");
    return strcspn(found, " \t\r") == strlen(value) && strncmp(found, value, strlen(value)) == 0;
}

static websocket_item read_response(websocket *link) {
    static const char VERSION[] = "HTTP/1.";
    char response[LONGEST_RESPONSE + 1] = {0};
    size_t size = link->unread_size < LONGEST_RESPONSE ? link->unread_size : LONGEST_RESPONSE;
    memcpy(response, link->unread, size);
    char *blank = strstr(response, "\r\n\r\n");
    if ((size >= strlen(VERSION) && strncmp(response, VERSION, strlen(VERSION)) != 0) ||
        (!blank && size == LONGEST_RESPONSE))
        return end(link, WEBSOCKET_BROKEN, "the answer to the handshake is not HTTP");
    if (!blank)
        return wait_for_more(link);
    blank[2] = '\0';
    long status = strtol(response + strlen("HTTP/1.1"), NULL, 10);
    if (status != SWITCHING_PROTOCOLS)
        return end(link, WEBSOCKET_BROKEN, "the WebSocket was refused with HTTP status %ld",
                   status);
    if (!has_header(response, "\nSec-WebSocket-Accept:", link->accept))
        return end(link, WEBSOCKET_BROKEN, "the handshake has the wrong Sec-WebSocket-Accept");
    if (!has_header(response, "\nSec-WebSocket-Protocol:", link->protocol))
        return end(link, WEBSOCKET_BROKEN, "the server does not speak %s", link->protocol);
    consume(link, (size_t)(blank - response) + 4);
    link->open = true;
    return (websocket_item){.news = WEBSOCKET_OPENED};
}

// Reads the header of the next frame, if all of that has come.
static bool peek(const websocket *link, frame *next) {
    const uint8_t *bytes = link->unread;
    if (link->unread_size < 2)
        return false;
    uint64_t size = bytes[1] & LENGTH;
    size_t extra = size == LENGTH_IN_8_BYTES ? 8 : size == LENGTH_IN_2_BYTES ? 2 : 0;
    if (link->unread_size < 2 + extra)
        return false;
    for (size_t i = 0; i < extra; i++)
        size = (i > 0 ? size << 8 : 0) | bytes[2 + i];
    *next = (frame){bytes[0] & FINAL, bytes[0] & OPCODE, bytes + 2 + extra,
                    size > WEBSOCKET_MAX_MESSAGE ? WEBSOCKET_MAX_MESSAGE + 1 : (size_t)size};
    return true;
}

// What is wrong with the frame that was just peeked at, or NULL.
static const char *flaw(const websocket *link, const frame *next) {
    if (link->unread[0] & RESERVED || link->unread[1] & MASKED)
        return "a frame with a mask or reserved bits";
    if (next->opcode >= OPCODE_CLOSE && next->opcode <= OPCODE_PONG)
        return next->final && next->size <= WEBSOCKET_MAX_CONTROL ? NULL : "a long control frame";
    if (next->opcode == OPCODE_TEXT)
        return "a text frame";
    if (next->opcode != (link->fragmented ? OPCODE_CONTINUATION : OPCODE_BINARY))
        return "a frame out of turn";
    if (next->size + (link->fragmented ? link->fragments.size : 0) > WEBSOCKET_MAX_MESSAGE)
        return "a message of over 64 MiB";
    return NULL;
}

// WEBSOCKET_WAITING here means only that this frame completes nothing.
static websocket_item take(websocket *link, const frame *next) {
    if (next->opcode == OPCODE_CLOSE) {
        if (next->size < 2)
            return end(link, WEBSOCKET_CLOSED, "the server closed the connection");
        return end(link, WEBSOCKET_CLOSED, "the server closed the connection with code %d",
                   next->payload[0] << 8 | next->payload[1]);
    }
    if (next->opcode == OPCODE_PING)
        return (websocket_item){WEBSOCKET_PING, next->payload, next->size};
    if (next->opcode == OPCODE_PONG)
        return (websocket_item){.news = WEBSOCKET_WAITING};
    if (next->final && !link->fragmented)
        return (websocket_item){WEBSOCKET_MESSAGE, next->payload, next->size};
    if (!link->fragmented)
        buffer_clear(&link->fragments);
    buffer_append(&link->fragments, next->payload, next->size);
    link->fragmented = !next->final;
    if (link->fragments.failed)
        return end(link, WEBSOCKET_BROKEN, "no memory for a message");
    return (websocket_item){next->final ? WEBSOCKET_MESSAGE : WEBSOCKET_WAITING,
                            link->fragments.bytes, link->fragments.size};
}

websocket_item websocket_next(websocket *link) {
    if (!link->open && link->unread_size > 0)
        return read_response(link);
    for (frame next; peek(link, &next);) {
        const char *wrong = flaw(link, &next);
        if (wrong)
            return end(link, WEBSOCKET_BROKEN, "the server sent %s", wrong);
        size_t whole = (size_t)(next.payload - link->unread) + next.size;
        if (whole > link->unread_size)
            break;
        consume(link, whole);
        websocket_item item = take(link, &next);
        if (item.news != WEBSOCKET_WAITING)
            return item;
    }
    return wait_for_more(link);
}

void websocket_free(websocket *link) {
    buffer_free(&link->held);
    buffer_free(&link->fragments);
}
