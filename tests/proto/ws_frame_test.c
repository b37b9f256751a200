// The parser of a client's WebSocket frames.
#include <string.h>

#include "base/buffer.h"
#include "proto/ws_frame.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum { FINAL = 0x80, MASKED = 0x80, LONGEST = 70000 };

static void add_frame(byte_buffer *stream, uint8_t first, const uint8_t *payload, size_t size,
                      uint32_t key) {
    uint8_t header[WS_MAX_HEADER];
    size_t header_size = ws_write_header(header, WS_BINARY, size);
    header[0] = first;
    header[1] |= MASKED;
    buffer_append(stream, header, header_size);
    buffer_append(stream, &key, sizeof key);
    for (size_t i = 0; i < size; i++)
        buffer_append(stream, &(uint8_t){payload[i] ^ ((uint8_t *)&key)[i % 4]}, 1);
}

START_TEST(a_message_and_the_control_frames_in_it_arrive_whole_wherever_the_reads_are_cut) {
    static const size_t SIZES[] = {1, 0, 125, 126, 15, 65535, 65536, 17, 0};
    enum { FRAMES = sizeof SIZES / sizeof *SIZES };
    random_source random = {1};
    for (uint32_t longest_read = 1; longest_read < LONGEST; longest_read *= 2) {
        byte_buffer sent = {0}, stream = {0}, received = {0};
        for (size_t i = 0; i < FRAMES; i++) {
            uint8_t *payload = buffer_extend(&sent, SIZES[i]);
            for (size_t at = 0; at < SIZES[i]; at++)
                payload[at] = (uint8_t)random_bits(&random);
            add_frame(&stream, FINAL | WS_PING, (const uint8_t *)"are you there", 13,
                      random_bits(&random));
            add_frame(&stream, (i == FRAMES - 1 ? FINAL : 0) | (i ? WS_CONTINUATION : WS_TEXT),
                      payload, SIZES[i], random_bits(&random));
        }
        ws_parser parser = {0};
        size_t pings = 0, messages = 0, others = 0;
        for (uint8_t *at = stream.bytes, *last = at + stream.size; at < last;) {
            size_t size = 1 + random_bits(&random) % longest_read;
            const uint8_t *end = size < (size_t)(last - at) ? at + size : last;
            for (ws_piece piece; ws_parse(&parser, &at, end, &piece);) {
                if (piece.opcode == WS_PING) {
                    pings += piece.size == 13 && memcmp(piece.bytes, "are you there", 13) == 0;
                    continue;
                }
                others += piece.opcode != WS_TEXT || messages;
                messages += piece.last;
                buffer_append(&received, piece.bytes, piece.size);
            }
        }
        ck_assert(pings == FRAMES && messages == 1 && others == 0);
        ck_assert(received.size == sent.size && memcmp(received.bytes, sent.bytes, sent.size) == 0);
        buffer_free(&sent);
        buffer_free(&stream);
        buffer_free(&received);
    }
}
END_TEST

START_TEST(frames_that_break_the_rules_are_invalid) {
    uint8_t streams[][WS_MAX_HEADER] = {
        {FINAL | 0x40 | WS_BINARY},        // A reserved bit.
        {FINAL | 3},                       // Reserved opcodes.
        {FINAL | 11},                      //
        {FINAL | WS_CONTINUATION},         // Of nothing.
        {WS_BINARY, 0, FINAL | WS_BINARY}, // A message within a message.
        {WS_CLOSE},                        // A control frame in fragments.
        {FINAL | WS_CLOSE, 126, 0, 126},   // One that is too long.
        {FINAL | WS_BINARY, 127, 0x80},    // A length with its top bit set.
    };
    for (size_t i = 0; i < sizeof streams / sizeof *streams; i++) {
        ws_parser parser = {0};
        ws_piece piece;
        uint8_t *at = streams[i];
        do
            ck_assert(ws_parse(&parser, &at, streams[i] + WS_MAX_HEADER, &piece));
        while (piece.opcode == WS_BINARY && !piece.last);
        ck_assert_int_eq(piece.opcode, WS_INVALID);
    }
}
END_TEST

TEST_CASE(ws_frame, a_message_and_the_control_frames_in_it_arrive_whole_wherever_the_reads_are_cut,
          frames_that_break_the_rules_are_invalid)
