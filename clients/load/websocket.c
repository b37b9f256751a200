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
} websocket_frame;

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

void websocket_send(websocket *websocket, byte_buffer *out, websocket_opcode opcode,
                    const void *bytes, size_t size) {
    bool small = size < LENGTH_IN_2_BYTES;
    uint8_t header[] = {(uint8_t)(FINAL | opcode),
                        (uint8_t)(MASKED | (small ? size : LENGTH_IN_2_BYTES)),
                        (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(out, header, small ? 2 : 4);
    uint8_t mask[4];
    memcpy(mask, &(uint64_t){rng_bits(&websocket->rng)}, sizeof mask);
    buffer_append(out, mask, sizeof mask);
    uint8_t *masked = buffer_extend(out, size);
    for (size_t i = 0; masked && i < size; i++)
        masked[i] = ((const uint8_t *)bytes)[i] ^ mask[i % sizeof mask];
}

__attribute__((format(printf, 3, 4))) static websocket_item
end(websocket *websocket, websocket_event event, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(websocket->why, sizeof websocket->why, format, arguments);
    va_end(arguments);
    websocket->unread_size = 0;
    return (websocket_item){.event = event};
}

void websocket_feed(websocket *websocket, const void *bytes, size_t size) {
    if (websocket->held.size > 0) {
        buffer_append(&websocket->held, bytes, size);
        bytes = websocket->held.bytes;
        size = websocket->held.size;
    }
    websocket->unread = bytes;
    websocket->unread_size = size;
}

static void consume(websocket *websocket, size_t size) {
    websocket->unread += size;
    websocket->unread_size -= size;
}

static websocket_item wait_for_more(websocket *websocket) {
    byte_buffer *held = &websocket->held;
    if (held->size == 0 && websocket->unread_size > 0) {
        buffer_append(held, websocket->unread, websocket->unread_size);
    } else if (websocket->unread_size < held->size) {
        memmove(held->bytes, websocket->unread, websocket->unread_size);
        held->size = websocket->unread_size;
    }
    if (held->failed)
        return end(websocket, WEBSOCKET_BROKEN, "no memory for a message");
    websocket->unread = held->bytes;
    return (websocket_item){.event = WEBSOCKET_WAITING};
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
    char response[LONGEST_RESPONSE + 1] = {0};
    size_t size =
        websocket->unread_size < LONGEST_RESPONSE ? websocket->unread_size : LONGEST_RESPONSE;
    memcpy(response, websocket->unread, size);
    char *blank = strstr(response, "\r\n\r\n");
    if ((size >= strlen(VERSION) && strncmp(response, VERSION, strlen(VERSION)) != 0) ||
        (!blank && size == LONGEST_RESPONSE))
        return end(websocket, WEBSOCKET_BROKEN, "the answer to the handshake is not HTTP");
    if (!blank)
        return wait_for_more(websocket);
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
    consume(websocket, (size_t)(blank - response) + 4);
    websocket->open = true;
    return (websocket_item){.event = WEBSOCKET_OPENED};
}

// Reads the header of the next frame, if all of that has come.
static bool peek(const websocket *websocket, websocket_frame *next) {
    const uint8_t *bytes = websocket->unread;
    if (websocket->unread_size < 2)
        return false;
    uint64_t size = bytes[1] & LENGTH;
    size_t extra = size == LENGTH_IN_8_BYTES ? 8 : size == LENGTH_IN_2_BYTES ? 2 : 0;
    if (websocket->unread_size < 2 + extra)
        return false;
    for (size_t i = 0; i < extra; i++)
        size = (i > 0 ? size << 8 : 0) | bytes[2 + i];
    *next =
        (websocket_frame){bytes[0] & FINAL, bytes[0] & OPCODE, bytes + 2 + extra,
                          size > WEBSOCKET_MAX_MESSAGE ? WEBSOCKET_MAX_MESSAGE + 1 : (size_t)size};
    return true;
}

// What is wrong with the frame that was just peeked at, or NULL.
static const char *flaw(const websocket *websocket, const websocket_frame *next) {
    if (websocket->unread[0] & RESERVED || websocket->unread[1] & MASKED)
        return "a frame with a mask or reserved bits";
    if (next->opcode >= OPCODE_CLOSE && next->opcode <= OPCODE_PONG)
        return next->final && next->size <= WEBSOCKET_MAX_CONTROL ? NULL : "a long control frame";
    if (next->opcode == OPCODE_TEXT)
        return "a text frame";
    if (next->opcode != (websocket->fragmented ? OPCODE_CONTINUATION : OPCODE_BINARY))
        return "a frame out of turn";
    if (next->size + (websocket->fragmented ? websocket->fragments.size : 0) >
        WEBSOCKET_MAX_MESSAGE)
        return "a message of over 64 MiB";
    return NULL;
}

// WEBSOCKET_WAITING here means only that this frame completes nothing.
static websocket_item take(websocket *websocket, const websocket_frame *next) {
    if (next->opcode == OPCODE_CLOSE) {
        if (next->size < 2)
            return end(websocket, WEBSOCKET_CLOSED, "the server closed the connection");
        return end(websocket, WEBSOCKET_CLOSED, "the server closed the connection with code %d",
                   next->payload[0] << 8 | next->payload[1]);
    }
    if (next->opcode == OPCODE_PING)
        return (websocket_item){WEBSOCKET_PING, next->payload, next->size};
    if (next->opcode == OPCODE_PONG)
        return (websocket_item){.event = WEBSOCKET_WAITING};
    if (next->final && !websocket->fragmented)
        return (websocket_item){WEBSOCKET_MESSAGE, next->payload, next->size};
    if (!websocket->fragmented)
        buffer_clear(&websocket->fragments);
    buffer_append(&websocket->fragments, next->payload, next->size);
    websocket->fragmented = !next->final;
    if (websocket->fragments.failed)
        return end(websocket, WEBSOCKET_BROKEN, "no memory for a message");
    return (websocket_item){next->final ? WEBSOCKET_MESSAGE : WEBSOCKET_WAITING,
                            websocket->fragments.bytes, websocket->fragments.size};
}

websocket_item websocket_next(websocket *websocket) {
    if (!websocket->open && websocket->unread_size > 0)
        return read_response(websocket);
    for (websocket_frame next; peek(websocket, &next);) {
        const char *wrong = flaw(websocket, &next);
        if (wrong)
            return end(websocket, WEBSOCKET_BROKEN, "the server sent %s", wrong);
        size_t whole = (size_t)(next.payload - websocket->unread) + next.size;
        if (whole > websocket->unread_size)
            break;
        consume(websocket, whole);
        websocket_item item = take(websocket, &next);
        if (item.event != WEBSOCKET_WAITING)
            return item;
    }
    return wait_for_more(websocket);
}

void websocket_free(websocket *websocket) {
    buffer_free(&websocket->held);
    buffer_free(&websocket->fragments);
}
