// Numbers that fit their place on the wire, and would still break a promise of the decoder.
#include <float.h>
#include <string.h>

#include "proto/packed/packed.h"
#include "tests/proto/codec.h"
#include "tests/support/encode_client.h"
#include "tests/support/suite.h"

static const char *cause_of(const plain_fault *fault) {
    return fault ? fault->message : "";
}

static const char *send_fingertip_beyond(float wrist_x) {
    client_message sent = {.kind = CLIENT_INPUT, .input = {.seq = 1, .head = POSE_IDENTITY}};
    hand_input *hand = &sent.input.hands[HAND_RIGHT];
    hand->source = HAND_BARE;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        hand->joints[joint].x = wrist_x;
    hand->joints[HAND_JOINTS - 1].x -= 0.25F;
    byte_buffer out = {0};
    encode_client_packed(&out, &sent);
    const plain_fault *fault = packed_decode_client(codec_decoder(), out.bytes, out.size, &sent);
    buffer_free(&out);
    return cause_of(fault);
}

START_TEST(a_packed_finger_may_not_reach_past_the_limit) {
    ck_assert_str_eq(send_fingertip_beyond(0.25F - INPUT_MAX_COORDINATE), "");
    ck_assert_str_eq(send_fingertip_beyond(-INPUT_MAX_COORDINATE),
                     "`right` must be within 1e+06 of zero");
}
END_TEST

static const char *receive_hand_at(float palm_x, float finger_x) {
    exact_view exact = {.hands[HAND_LEFT] = {.stopped = true, .palm = POSE_IDENTITY}};
    exact.hands[HAND_LEFT].palm.position.x = palm_x;
    exact.hands[HAND_LEFT].shape[9].x = finger_x;
    byte_buffer out = {0};
    packed_state_opening(&out, 1);
    packed_state_you(&out, &(rig_view){0}, &exact, (proto_value){0});
    packed_state_count(&out, 1);
    packed_state_entry(&out, 1, ENTRY_KEYFRAME);
    avatar_delta_write_keyframe(&(delta_baseline){.hands[HAND_LEFT].tracked = true}, &out);
    packed_state_count(&out, 0);
    packed_receiver receiver = {.id = 1};
    server_message got;
    const plain_fault *fault =
        packed_decode_server(&receiver, codec_decoder(), out.bytes, out.size, &got);
    packed_receiver_free(&receiver);
    buffer_free(&out);
    return cause_of(fault);
}

START_TEST(a_stopped_hand_may_not_add_up_to_infinity) {
    ck_assert_str_eq(receive_hand_at(FLT_MAX, 0.1F), "");
    ck_assert_str_eq(receive_hand_at(FLT_MAX, FLT_MAX), "`left` must be finite");
}
END_TEST

// Every position of a packed state is added to it.
START_TEST(a_scene_has_its_origin_within_the_world) {
    server_message welcome = {.kind = SERVER_WELCOME,
                              .welcome = {.resume = "", .scene_name = "a", .scene_url = "/a"}};
    welcome.welcome.origin[1] = FLT_MAX;
    const byte_buffer *out = codec_encode_server(&welcome);
    const plain_fault *fault =
        plain_decode_server(codec_decoder(), out->bytes, out->size, &welcome);
    ck_assert_ptr_nonnull(strstr(cause_of(fault), "`scene.origin`"));
}
END_TEST

START_TEST(a_relayed_message_is_from_somebody) {
    char bytes[] = "\x83\xa4type\xa7message\xa5topic\xa1t\xa4"
                   "from\x01";
    size_t size = strlen(bytes);
    server_message got;
    ck_assert_str_eq(cause_of(plain_decode_server(codec_decoder(), bytes, size, &got)), "");
    bytes[size - 1] = 0;
    ck_assert_str_eq(cause_of(plain_decode_server(codec_decoder(), bytes, size, &got)),
                     "`from` must be a user id, and those start at 1");
}
END_TEST

TEST_CASE(limits, a_relayed_message_is_from_somebody, a_packed_finger_may_not_reach_past_the_limit,
          a_stopped_hand_may_not_add_up_to_infinity, a_scene_has_its_origin_within_the_world)
