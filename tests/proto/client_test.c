#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/proto/codec.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

// Messages as other encoders write them.
#define TYPE(name) "\xa4type" name
#define INPUT(entries, rest)                                                                       \
    entries TYPE("\xa5input") "\xa3seq\x01\xa2"                                                    \
                              "dt\x01" HEAD rest
#define HEAD "\xa4head\x97\x00\x02\xff\x00\x00\x00\x01"
#define RELAY(data)                                                                                \
    "\x83" TYPE("\xa7message") "\xa5topic\xa1t\xa4"                                                \
                               "data" data
#define BYTES(text) (text), sizeof(text) - 1

static client_message full_input(void) {
    random_source source = {7};
    client_message message = {.kind = CLIENT_INPUT, .has_ack = true, .ack = 1ULL << 40};
    message.input = (user_input){.seq = 70000,
                                 .dt = 0.02F,
                                 .head = {{1, 2, 3}, random_rotation(&source)},
                                 .has_yaw = true,
                                 .has_teleport = true,
                                 .has_epoch = true,
                                 .recenter = true,
                                 .move_z = -2,
                                 .teleport = {7000000.0001, 1, 2}};
    hand_input *left = &message.input.hands[HAND_LEFT];
    *left = (hand_input){.source = HAND_BARE, .has_radii = true};
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        left->joints[joint] = random_point(&source, 2);
        left->radii[joint] = random_between(&source, 0.005F, 0.02F);
    }
    message.input.hands[HAND_RIGHT] = (hand_input){
        .source = HAND_CONTROLLER, .grip = {{4, 5, 6}, QUAT_IDENTITY}, .trigger = 0.7F};
    return message;
}

START_TEST(an_input_arrives_exactly) {
    client_message sent = full_input();
    client_message got = codec_client(&sent);
    const user_input *input = &got.input;
    ck_assert(got.kind == CLIENT_INPUT && got.has_ack && got.ack == sent.ack);
    ck_assert(input->seq == 70000 && input->dt == 0.02F && input->recenter);
    ck_assert(input->head.position.z == 3 && input->head.rotation.w == sent.input.head.rotation.w);
    ck_assert(input->has_yaw && input->yaw == 0 && input->has_epoch && input->epoch == 0);
    ck_assert(input->move_x == 0 && input->move_z == -2);
    ck_assert(input->has_teleport && input->teleport[0] == 7000000.0001);

    const hand_input *left = &input->hands[HAND_LEFT];
    ck_assert(left->source == HAND_BARE && left->has_radii);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        ck_assert(vec_equal(left->joints[joint], sent.input.hands[HAND_LEFT].joints[joint]));
        ck_assert(left->radii[joint] == sent.input.hands[HAND_LEFT].radii[joint]);
    }
    const hand_input *right = &input->hands[HAND_RIGHT];
    ck_assert(right->source == HAND_CONTROLLER && right->grip.position.y == 5);
    ck_assert(right->squeeze == 0 && right->trigger == 0.7F);
}
END_TEST

START_TEST(a_hello_arrives) {
    proto_hello sent = {.name = "Zo\xc3\xab", .resume = "", .role = ROLE_SPECTATOR, .ghost = true};
    proto_hello got = codec_client(&(client_message){.kind = CLIENT_HELLO, .hello = sent}).hello;
    ck_assert_str_eq(got.name, sent.name);
    ck_assert_str_eq(got.resume, "");
    ck_assert(!got.scene && !got.token && got.role == ROLE_SPECTATOR && got.ghost);
}
END_TEST

START_TEST(a_ping_carries_its_number_exactly) {
    static const uint8_t number[] = {0xcb, 0x41, 0xcd, 0xcd, 0x65, 0, 0, 0x20, 0xc5}; // 1e9 + 0.001
    client_message sent = {.kind = CLIENT_PING, .ping = {number, sizeof number}};
    proto_value got = codec_client(&sent).ping;
    ck_assert_uint_eq(got.size, sizeof number);
    ck_assert_mem_eq(got.bytes, number, sizeof number);
}
END_TEST

START_TEST(integers_nils_and_unknown_keys_are_fine) {
    client_message got;
    ck_assert_ptr_null(plain_decode_client(
        codec_decoder(), BYTES(INPUT("\x87", "\xa3yaw\xc0\xa3new\x91\x80\x05\x06")), &got));
    ck_assert(vec_equal(got.input.head.position, (vec3){0, 2, -1}));
    ck_assert(got.input.dt == INPUT_MAX_DT && !got.input.has_yaw && !got.has_ack);
    ck_assert(got.input.hands[HAND_LEFT].source == HAND_UNTRACKED);

    ck_assert_ptr_null(plain_decode_client(codec_decoder(),
                                           BYTES("\x82" TYPE("\xa3"
                                                             "ack") "\xa4tick\xca\x40\x40\x00\x00"),
                                           &got));
    ck_assert(got.kind == CLIENT_ACK && got.ack == 3);
}
END_TEST

START_TEST(relayed_data_keeps_its_bytes) {
#define DATA "\x92\xcd\x00\x01\x81\xa1k\xd6\xff\x00\x00\x00\x01"
    client_message got;
    ck_assert_ptr_null(plain_decode_client(codec_decoder(), BYTES(RELAY(DATA)), &got));
    ck_assert_uint_eq(got.relay.data.size, sizeof DATA - 1);
    ck_assert_mem_eq(got.relay.data.bytes, DATA, sizeof DATA - 1);
}
END_TEST

static const struct {
    const char *bytes;
    size_t size;
    error_code code;
    const char *cause;
} faults[] = {
    {BYTES(""), ERROR_MALFORMED, "empty"},
    {BYTES("\x80\x80"), ERROR_MALFORMED, "more bytes follow"},
    {BYTES("\x81" TYPE("\x01")), ERROR_INVALID, "`type` must be a string"},
    {BYTES("\x81" TYPE("\xa5state")), ERROR_UNKNOWN_TYPE, "hello, input"},
    {BYTES("\x82" TYPE("\xa5hello") "\xa4name\xa2\xc3("), ERROR_INVALID, "`name` must be UTF-8"},
    {BYTES("\x82" TYPE("\xa5hello") "\xa4name\xa2x\x00"), ERROR_INVALID, "no NUL"},
    {BYTES(INPUT("\x85", "\xa3yaw\xca\x7f\xc0\x00\x00")), ERROR_NOT_FINITE, "`yaw`"},
    {BYTES(INPUT("\x85", "\xa3yaw\xcb\x7f\x00\0\0\0\0\0\0")), ERROR_NOT_FINITE, "32-bit"},
    {BYTES(INPUT("\x85", "\xa3yaw\xce\x7f\x00\0\0")), ERROR_INVALID, "beyond the limit"},
    {BYTES(INPUT("\x85", "\xa4move\x92\x00\xc0")), ERROR_INVALID, "not a number"},
    {BYTES(INPUT("\x85", "\xa4left\x80")), ERROR_INVALID, "`left` needs `joints` or `grip`"},
    {BYTES(INPUT("\x85", "\xa4left\x81\xa4grip\x90")), ERROR_INVALID, "`left.grip` must have 7"},
    {BYTES(INPUT("\x85", "\xa5"
                         "epoch\xff")),
     ERROR_INVALID, "`epoch` must be a whole number"},
    {BYTES(INPUT("\x85", "\xa8recenter\x01")), ERROR_INVALID, "true or false"},
    {BYTES("\x83" TYPE("\xa7message") "\xa5topic\xa0\xa2to\x00"), ERROR_INVALID, "`to`"},
    {BYTES(RELAY("\x91\x81\x90\x00")), ERROR_INVALID, "map key"},
    {BYTES(RELAY("\x81\xa1\xff\x00")), ERROR_INVALID, "not UTF-8"},
    {BYTES(RELAY("\xd4\xff\x00")), ERROR_INVALID, "timestamp"},
    {BYTES(RELAY("\x91\xca\x7f\x80\x00\x00")), ERROR_NOT_FINITE, "`data`"},
};

START_TEST(each_fault_names_its_cause) {
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        client_message got;
        const plain_fault *fault =
            plain_decode_client(codec_decoder(), faults[i].bytes, faults[i].size, &got);
        ck_assert_msg(fault && fault->code == faults[i].code &&
                          strstr(fault->message, faults[i].cause),
                      "wanted %s, got %s", faults[i].cause, fault ? fault->message : "none");
    }
}
END_TEST

static bool in_range(vec3 point) {
    return abs_f(point.x) <= INPUT_MAX_COORDINATE && abs_f(point.y) <= INPUT_MAX_COORDINATE &&
           abs_f(point.z) <= INPUT_MAX_COORDINATE;
}

static bool is_safe(const user_input *input) {
    bool safe = in_range(input->head.position) && input->dt >= INPUT_MIN_DT &&
                in_range((vec3){input->yaw, input->move_x, input->move_z}) &&
                isfinite(input->teleport[0]) && in_range(input->hands[HAND_RIGHT].grip.position);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        safe &= in_range(input->hands[HAND_LEFT].joints[joint]);
    return safe;
}

START_TEST(a_damaged_input_is_refused_or_safe) {
    client_message message = full_input();
    const byte_buffer *whole = codec_encode_client(&message);
    random_source source = {3};
    int accepted = 0;
    int unsafe = 0;
    enum { TRIALS = 20000 };
    for (int trial = 0; trial < TRIALS; trial++) {
        // Its own allocation, so that a sanitizer sees any read past the end.
        size_t size = trial % 4 ? whole->size : 1 + random_bits(&source) % whole->size;
        uint8_t *bytes = memcpy(malloc(size), whole->bytes, size);
        for (int i = 0; i < 2; i++)
            bytes[random_bits(&source) % size] = (uint8_t)random_bits(&source);
        if (!plain_decode_client(codec_decoder(), bytes, size, &message)) {
            accepted++;
            unsafe += !is_safe(&message.input);
        }
        free(bytes);
    }
    ck_assert_int_eq(unsafe, 0);
    ck_assert(accepted > TRIALS / 10 && accepted < TRIALS * 9 / 10);
}
END_TEST

TEST_CASE(client_messages, an_input_arrives_exactly, a_hello_arrives,
          a_ping_carries_its_number_exactly, integers_nils_and_unknown_keys_are_fine,
          relayed_data_keeps_its_bytes, each_fault_names_its_cause,
          a_damaged_input_is_refused_or_safe)
