// WebSocket frames as RFC 6455 has them, with no extension, for the server and for holdfast-load.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WS_MAX_HEADER = 10, WS_MASK_BYTES = 4, WS_MAX_CONTROL = 125 };
enum { WS_MASKED = 0x80 }; // In a header's second byte.

typedef enum {
    WS_CONTINUATION,
    WS_TEXT,
    WS_BINARY,
    WS_CLOSE = 8,
    WS_PING,
    WS_PONG,
    WS_INVALID, // The frame breaks the rules, as the piece's text says. Nothing more can be read.
} ws_opcode;

// Zero is the start of a stream.
typedef struct {
    uint8_t header[WS_MAX_HEADER + WS_MASK_BYTES];
    size_t header_size;    // So far.
    uint64_t length, done; // Of the payload.
    ws_opcode message;     // WS_TEXT or WS_BINARY, while a message lacks its last frame.
    uint8_t control[WS_MAX_CONTROL];
} ws_parser;

// Part of a message, or the whole of a control frame.
typedef struct {
    const void *bytes;
    size_t size;
    bool last;
    ws_opcode opcode; // Of a message's first frame, also in its later ones.
} ws_piece;

// Takes the next piece from the bytes between `*at` and `end`, which it unmasks in place. Returns
// false when they are used up. They may be cut anywhere.
bool ws_parse(ws_parser *parser, uint8_t **at, const uint8_t *end, ws_piece *piece);

// For a message in one frame, with no mask. Returns the header's size.
size_t ws_write_header(uint8_t header[WS_MAX_HEADER], ws_opcode opcode, size_t length);
