#include "proto/ws_frame.h"

#include <string.h>

// From RFC 6455, section 5.2: the bits of a header's first byte, and of its second.
enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0f };
enum { LENGTH = 0x7f, LENGTH_16 = 126, LENGTH_64 = 127 };

static size_t extra_length_bytes(uint8_t second) {
    return (second & LENGTH) == LENGTH_64 ? 8 : (second & LENGTH) == LENGTH_16 ? 2 : 0;
}

static bool has_header(const ws_parser *parser) {
    uint8_t second = parser->header[1];
    return parser->header_size ==
           2 + extra_length_bytes(second) + (second & WS_MASKED ? WS_MASK_BYTES : 0);
}

// Returns what is wrong with the frame, or NULL.
static const char *begin_frame(ws_parser *parser) {
    const uint8_t *header = parser->header;
    size_t extra = extra_length_bytes(header[1]);
    parser->done = 0;
    parser->length = extra ? 0 : header[1] & LENGTH;
    for (size_t i = 0; i < extra; i++)
        parser->length = parser->length << 8 | header[2 + i];
    ws_opcode opcode = header[0] & OPCODE;
    if (header[0] & RESERVED || parser->length > INT64_MAX)
        return "a frame with reserved bits";
    if (opcode >= WS_CLOSE && opcode <= WS_PONG)
        return header[0] & FINAL && !extra ? NULL : "a long control frame";
    if (parser->message ? opcode != WS_CONTINUATION : opcode != WS_TEXT && opcode != WS_BINARY)
        return "a frame out of turn";
    if (!parser->message)
        parser->message = opcode;
    return NULL;
}

static void unmask(const ws_parser *parser, uint8_t *bytes, size_t size) {
    const uint8_t *key = parser->header + parser->header_size - WS_MASK_BYTES;
    uint8_t mask[16]; // A width that the compiler takes in one instruction.
    for (size_t i = 0; i < sizeof mask; i++)
        mask[i] = key[(parser->done + i) % WS_MASK_BYTES];
    for (; size >= sizeof mask; size -= sizeof mask, bytes += sizeof mask)
        for (size_t i = 0; i < sizeof mask; i++)
            bytes[i] ^= mask[i];
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= mask[i];
}

bool ws_parse(ws_parser *parser, uint8_t **at, const uint8_t *end, ws_piece *piece) {
    *piece = (ws_piece){.opcode = WS_INVALID};
    while (!has_header(parser)) {
        if (*at == end)
            return false;
        parser->header[parser->header_size++] = *(*at)++;
        if (has_header(parser) && (piece->bytes = begin_frame(parser)))
            return true;
    }
    uint8_t *payload = *at;
    uint64_t left = parser->length - parser->done;
    size_t size = left < (size_t)(end - payload) ? (size_t)left : (size_t)(end - payload);
    bool ends = size == left;
    if (parser->header[1] & WS_MASKED)
        unmask(parser, payload, size);
    ws_opcode opcode = parser->header[0] & OPCODE;
    if (opcode >= WS_CLOSE) {
        memcpy(parser->control + parser->done, payload, size);
        *piece = (ws_piece){parser->control, parser->length, true, opcode};
    } else {
        *piece = (ws_piece){payload, size, ends && parser->header[0] & FINAL, parser->message};
        if (piece->last)
            parser->message = WS_CONTINUATION;
    }
    *at += size;
    parser->done += size;
    if (ends)
        parser->header_size = 0;
    return ends || (size && opcode < WS_CLOSE);
}

size_t ws_write_header(uint8_t header[WS_MAX_HEADER], ws_opcode opcode, size_t length) {
    header[0] = (uint8_t)(FINAL | opcode);
    header[1] = length < LENGTH_16 ? (uint8_t)length : length <= UINT16_MAX ? LENGTH_16 : LENGTH_64;
    size_t extra = extra_length_bytes(header[1]);
    for (size_t i = 0; i < extra; i++)
        header[2 + i] = (uint8_t)((uint64_t)length >> 8 * (extra - 1 - i));
    return 2 + extra;
}
