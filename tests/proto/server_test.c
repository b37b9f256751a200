#include <math.h>
#include <string.h>

#include "tests/proto/codec.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum { JOINT_NUMBERS = 3 * HAND_JOINTS };

static proto_avatar avatar_near(uint32_t id, double offset, random_source *source) {
    proto_avatar avatar = {.id = id, .head = {offset, 1.6, -offset, 0, 0, 0, 1}, .feet = {offset}};
    proto_hand *left = &avatar.hands[HAND_LEFT];
    *left = (proto_hand){.detail = DETAIL_JOINTS, .touching = 1U << 24 | 1, .holding = 9};
    for (int i = 0; i < JOINT_NUMBERS; i++)
        left->joints[i] = offset + random_between(source, -1, 1);
    return avatar;
}

START_TEST(coordinates_keep_a_tenth_of_a_millimetre_at_any_distance) {
    random_source source = {5};
    for (int power = 0; power <= 32; power++) {
        proto_state sent = {.has_body = true, .body = avatar_near(0, ldexp(1, power), &source)};
        proto_state got =
            codec_server(&(server_message){.kind = SERVER_STATE, .state = sent}).state;
        for (int i = 0; i < JOINT_NUMBERS; i++)
            ck_assert_double_eq_tol(got.body.hands[HAND_LEFT].joints[i],
                                    sent.body.hands[HAND_LEFT].joints[i], 0.00004);
    }
}
END_TEST

START_TEST(near_the_origin_a_coordinate_takes_five_bytes) {
    random_source source = {5};
    proto_avatar avatar = avatar_near(1, 100, &source);
    byte_buffer out = {0};
    plain_state_body(&out, &avatar);
    ck_assert_uint_lt(out.size, 5 * (JOINT_NUMBERS + PROTO_POSE + 3) + 64);
    buffer_free(&out);
}
END_TEST

START_TEST(a_state_arrives) {
    random_source source = {9};
    proto_avatar users[20];
    for (uint32_t i = 0; i < 20; i++)
        users[i] = avatar_near(i + 2, i, &source);
    users[19].hands[HAND_RIGHT] =
        (proto_hand){.detail = DETAIL_WRIST, .wrist = {4, 0, 0, 0, 0, 0, 1}};
    proto_object objects[] = {{.id = 9, .pose = {1, 2, 3}, .holder = 2, .hands = 3},
                              {.id = 10, .has_value = true, .value = -19.5}};
    proto_state sent = {.tick = 1ULL << 33,
                        .rig = {.seq = 5,
                                .epoch = 6,
                                .origin = {7, 8, 9},
                                .yaw = 1.5F,
                                .grounded = true,
                                .fade = 0.25F,
                                .bump = 1U << BUMP_FRONT | 1U << BUMP_DOWN},
                        .has_body = true,
                        .body = avatar_near(0, 3, &source),
                        .users = users,
                        .objects = objects,
                        .user_count = 20,
                        .object_count = 2};
    proto_state got = codec_server(&(server_message){.kind = SERVER_STATE, .state = sent}).state;
    ck_assert(got.tick == sent.tick && got.has_body && got.body.feet[0] == 3);
    ck_assert(got.rig.seq == 5 && got.rig.epoch == 6 && got.rig.origin[2] == 9);
    ck_assert(got.rig.yaw == 1.5F && got.rig.fade == 0.25F && got.rig.grounded);
    ck_assert_uint_eq(got.rig.bump, sent.rig.bump);

    ck_assert(got.user_count == 20 && got.users[19].id == 21 && got.users[19].head[2] == -19);
    ck_assert(got.users[0].hands[HAND_RIGHT].detail == DETAIL_UNTRACKED);
    const proto_hand *hands = got.users[19].hands;
    ck_assert(hands[HAND_LEFT].touching == (1U << 24 | 1) && hands[HAND_LEFT].holding == 9);
    ck_assert(hands[HAND_RIGHT].detail == DETAIL_WRIST && hands[HAND_RIGHT].wrist[0] == 4);

    ck_assert(got.object_count == 2 && got.objects[0].holder == 2 && got.objects[0].hands == 3);
    ck_assert(!got.objects[0].has_value && got.objects[0].pose[2] == 3);
    ck_assert(got.objects[1].holder == 0 && got.objects[1].value == -19.5);
}
END_TEST

START_TEST(a_spectators_state_has_no_body) {
    proto_state sent = {.tick = 1, .rig.seq = 4};
    proto_state got = codec_server(&(server_message){.kind = SERVER_STATE, .state = sent}).state;
    ck_assert(!got.has_body && got.rig.seq == 4 && got.user_count == 0);
}
END_TEST

START_TEST(a_welcome_arrives) {
    proto_user users[] = {{1, "Ada", ROLE_INSTRUCTOR}};
    proto_item items[] = {
        {.now = {.id = 1, .socket = "hook"},
         .name = "mug",
         .mesh = "mug.obj",
         .z_up = true,
         .scale = {0.1}},
        {.now.id = 2,
         .name = "door",
         .mesh = "door.glb",
         .has_node = true,
         .matrix = {[0] = -0.1, [15] = 1},
         .max = {1, 2, 3},
         .joint = {.type = "hinge", .axis = {0, 1, 0}, .max = 1.9, .locked = true}}};
    const proto_socket sockets[] = {
        {"hook", {1, 2, 3}, 0.1, (const char *[]){"mug", "door"}, .accept_count = 2},
        {.name = "bin", .radius = 1}};
    const proto_zone zones[] = {{"bay", {1, 2, 3}, {0, 0, 0, 1}, .size = {4, 5, 6}}};
    proto_welcome sent = {
        .id = 1,
        .resume = "secret",
        .tick_rate = 60,
        .send_rate = 30,
        .scene_name = "yard",
        .scene_url = "/scenes/yard/scene.json",
        .origin = {256, 0, -512},
        .users = users,
        .objects = items,
        .sockets = sockets,
        .zones = zones,
        .user_count = 1,
        .object_count = 2,
        .socket_count = 2,
        .zone_count = 1,
        .solver = {"solver.wasm", "baked.bin", "1f", {(const uint8_t *)"objects", 7}, "parts/"}};
    proto_welcome got =
        codec_server(&(server_message){.kind = SERVER_WELCOME, .welcome = sent}).welcome;
    ck_assert(got.id == 1 && got.tick_rate == 60 && got.send_rate == 30);
    ck_assert_str_eq(got.resume, "secret");
    ck_assert_str_eq(got.scene_url, sent.scene_url);
    ck_assert(got.user_count == 1 && got.users[0].role == ROLE_INSTRUCTOR);
    ck_assert(got.object_count == 2 && got.objects[0].z_up && got.objects[0].scale[0] == 0.1);
    ck_assert(!got.objects[0].joint.type && got.objects[1].max[2] == 3);
    ck_assert(!got.objects[0].has_node && got.objects[1].has_node && got.objects[1].node == 0);
    ck_assert(got.objects[1].matrix[0] == -0.1 && got.objects[1].matrix[15] == 1);
    ck_assert_str_eq(got.objects[1].joint.type, "hinge");
    ck_assert(got.objects[1].joint.max == 1.9 && got.objects[1].joint.locked);
    ck_assert(got.socket_count == 2 && got.sockets[0].position[2] == 3 &&
              got.sockets[0].radius == 0.1);
    ck_assert(got.sockets[0].accept_count == 2 && got.sockets[1].accept_count == 0);
    ck_assert_str_eq(got.sockets[0].accepts[1], "door");
    ck_assert_str_eq(got.objects[0].now.socket, "hook");
    ck_assert(got.zone_count == 1 && got.zones[0].position[2] == 3 && got.zones[0].size[1] == 5);
}
END_TEST

START_TEST(an_event_has_only_the_keys_that_apply) {
    server_message sent = {.kind = SERVER_EVENT,
                           .event = {.kind = "respawn", .tick = 3, .object = 2}};
    const byte_buffer *bytes = codec_encode_server(&sent);
    ck_assert_uint_eq(bytes->bytes[0], 0x84); // A map of four.

    sent.event =
        (proto_event){.kind = "release", .reason = "opened", .has_hand = true, .hand = HAND_RIGHT};
    proto_event got = codec_server(&sent).event;
    ck_assert_str_eq(got.reason, "opened");
    ck_assert(got.has_hand && got.hand == HAND_RIGHT && !got.name && !got.has_role);
}
END_TEST

START_TEST(an_added_item_with_every_key_arrives_and_so_does_a_result) {
    proto_item door = {.now = {.id = 4097, .has_value = true, .socket = "s"},
                       .name = "door",
                       .mesh = "door.glb",
                       .has_node = true,
                       .joint.type = "hinge",
                       .locked = true};
    server_message sent = {.kind = SERVER_EVENT,
                           .event = {.kind = "added", .object = 4097, .by = 3, .item = &door}};
    proto_event added = codec_server(&sent).event;
    ck_assert(added.by == 3 && added.item->now.id == 4097 && added.item->locked);
    ck_assert_str_eq(added.item->joint.type, "hinge");

    sent = (server_message){.kind = SERVER_RESULT, .result = {-7, "forbidden", .message = "no"}};
    proto_result result = codec_server(&sent).result;
    ck_assert(result.id == -7 && result.object == 0);
    ck_assert_str_eq(result.code, "forbidden");
}
END_TEST

START_TEST(an_error_cut_inside_a_character_is_still_text) {
    server_message sent = {.kind = SERVER_ERROR,
                           .error = names_error(ERROR_ROOM_FULL, "ab\xe2\x82")};
    proto_error got = codec_server(&sent).error;
    ck_assert_str_eq(got.code, "room_full");
    ck_assert_str_eq(got.message, "ab");
    ck_assert(got.fatal && got.retry);
}
END_TEST

START_TEST(a_type_from_a_newer_server_is_not_a_fault) {
    static const char bytes[] = "\x81\xa4type\xa5novel";
    server_message got;
    ck_assert_ptr_null(plain_decode_server(codec_decoder(), bytes, strlen(bytes), &got));
    ck_assert_int_eq(got.kind, SERVER_UNKNOWN);
}
END_TEST

TEST_CASE(server_messages, coordinates_keep_a_tenth_of_a_millimetre_at_any_distance,
          near_the_origin_a_coordinate_takes_five_bytes, a_state_arrives,
          a_spectators_state_has_no_body, a_welcome_arrives, an_event_has_only_the_keys_that_apply,
          an_added_item_with_every_key_arrives_and_so_does_a_result,
          an_error_cut_inside_a_character_is_still_text, a_type_from_a_newer_server_is_not_a_fault)
