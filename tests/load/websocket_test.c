#include "clients/load/websocket.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/random.h"
#include "tests/support/suite.h"

static const size_t SIZES[] = {0, 1, 125, 126, 65535, 65536, 300};
enum { MESSAGES = sizeof SIZES / sizeof *SIZES };

static void append_response(byte_buffer *out, const char *accept) {
    char text[256];
    snprintf(text, sizeof text,
             "HTTP/1.1 101 Switching Protocols\r\nsec-websocket-accept:  %s\r\n"
             "Sec-WebSocket-Protocol: chat\r\n\r\n",
             accept);
    buffer_append(out, text, strlen(text));
}

static void append_frame(byte_buffer *out, uint8_t first, size_t size, int fill) {
    int extra = size < 126 ? 0 : size < 65536 ? 2 : 8;
    buffer_append(out, (uint8_t[]){first, extra == 0 ? (uint8_t)size : extra == 2 ? 126 : 127}, 2);
    for (int i = extra - 1; i >= 0; i--)
        buffer_append(out, &(uint8_t){(uint8_t)((uint64_t)size >> 8 * i)}, 1);
    memset(buffer_extend(out, size), fill, size);
}

static websocket requested(void) {
    websocket websocket = {.rng = {7}};
    byte_buffer request = {0};
    websocket_request(&websocket, &request, "localhost", "/", "chat");
    buffer_free(&request);
    return websocket;
}

// The response, then each message filled with its index. The last is split around a ping.
static byte_buffer conversation(const websocket *websocket) {
    byte_buffer stream = {0};
    append_response(&stream, websocket->accept);
    for (int i = 0; i < MESSAGES - 1; i++)
        append_frame(&stream, 0x82, SIZES[i], i);
    append_frame(&stream, 0x02, 100, MESSAGES - 1);
    append_frame(&stream, 0x89, 3, 0);
    append_frame(&stream, 0x80, SIZES[MESSAGES - 1] - 100, MESSAGES - 1);
    return stream;
}

static void read_all(websocket *websocket, int heard[]) {
    for (websocket_item item; (item = websocket_next(websocket)).event != WEBSOCKET_WAITING;) {
        ck_assert_msg(item.event < WEBSOCKET_CLOSED, "%s", websocket->why);
        int index = heard[item.event]++;
        if (item.event != WEBSOCKET_MESSAGE)
            continue;
        ck_assert_int_lt(index, MESSAGES);
        size_t same = 0;
        while (same < item.size && item.bytes[same] == index)
            same++;
        ck_assert(same == item.size && same == SIZES[index % MESSAGES]);
    }
}

START_TEST(messages_survive_being_cut_anywhere) {
    random_source rng = {1};
    for (size_t longest = 1; longest < 1000000; longest *= 3) {
        websocket websocket = requested();
        byte_buffer stream = conversation(&websocket);
        int heard[WEBSOCKET_BROKEN + 1] = {0};
        for (size_t at = 0, size; at < stream.size; at += size) {
            size = 1 + random_bits(&rng) % longest;
            size = size < stream.size - at ? size : stream.size - at;
            // A copy of its own, so that the sanitizer sees any later use of it.
            void *piece = memcpy(malloc(size), stream.bytes + at, size);
            websocket_feed(&websocket, piece, size);
            read_all(&websocket, heard);
            free(piece);
        }
        ck_assert_int_eq(heard[WEBSOCKET_OPENED], 1);
        ck_assert_int_eq(heard[WEBSOCKET_PING], 1);
        ck_assert_int_eq(heard[WEBSOCKET_MESSAGE], MESSAGES);
        buffer_free(&stream);
        websocket_free(&websocket);
    }
}
END_TEST

static void assert_ends(websocket websocket, void *bytes, size_t size, const char *why) {
    websocket_feed(&websocket, bytes, size);
    ck_assert_int_ge(websocket_next(&websocket).event, WEBSOCKET_CLOSED);
    ck_assert_msg(strstr(websocket.why, why), "'%s' lacks '%s'", websocket.why, why);
    websocket_free(&websocket);
}

START_TEST(a_wrong_handshake_is_named) {
    static char NOT_FOUND[] = "HTTP/1.1 404 Not Found\r\n\r\n";
    static char OTHER[] = "220 mail server ready\r\n";
    assert_ends(requested(), NOT_FOUND, strlen(NOT_FOUND), "HTTP status 404");
    assert_ends(requested(), OTHER, strlen(OTHER), "not HTTP");
    byte_buffer response = {0};
    append_response(&response, "AAAAAAAAAAAAAAAAAAAAAAAAAAA=");
    assert_ends(requested(), response.bytes, response.size, "Sec-WebSocket-Accept");
    buffer_free(&response);
}
END_TEST

START_TEST(a_wrong_frame_is_refused_from_its_header_alone) {
    websocket websocket = {.open = true};
    assert_ends(websocket, (uint8_t[]){0x82, 127, 0xff, 0, 0, 0, 0, 0, 0, 0}, 10, "over 64 MiB");
    assert_ends(websocket, (uint8_t[]){0x82, 0x81}, 2, "mask");
    assert_ends(websocket, (uint8_t[]){0x80, 1}, 2, "out of turn");
    assert_ends(websocket, (uint8_t[]){0x89, 126, 1, 0}, 4, "control frame");
    assert_ends(websocket, (uint8_t[]){0x88, 2, 3, 0xe9}, 4, "code 1001");
}
END_TEST

TEST_CASE(websocket, messages_survive_being_cut_anywhere, a_wrong_handshake_is_named,
          a_wrong_frame_is_refused_from_its_header_alone)
