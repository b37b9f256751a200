// The packed codec against docs/packed-vectors.json, where a vector must never change.
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "proto/packed/packed.h"
#include "tests/support/encode_client.h"
#include "tests/support/suite.h"

static json_t *load_vectors(void) {
    json_t *vectors = json_load_file("docs/packed-vectors.json", 0, NULL);
    ck_assert_msg(vectors, "run this from the top of the repository");
    return vectors;
}

static byte_buffer bytes_of(const json_t *vector) {
    byte_buffer bytes = {0};
    for (const char *hex = json_string_value(json_object_get(vector, "hex")); *hex; hex += 2)
        buffer_append(&bytes, &(uint8_t){(uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16)},
                      1);
    return bytes;
}

static void assert_numbers(const double *got, const json_t *owner, const char *key) {
    const json_t *listed = json_object_get(owner, key);
    ck_assert_uint_gt(json_array_size(listed), 0);
    for (size_t i = 0; i < json_array_size(listed); i++)
        ck_assert_double_eq_tol(got[i], json_number_value(json_array_get(listed, i)), 2e-5);
}

static void assert_avatar(const proto_avatar *got, const json_t *listed) {
    assert_numbers(got->head, listed, "head");
    assert_numbers(got->feet, listed, "feet");
    ck_assert_uint_eq(got->ground, json_integer_value(json_object_get(listed, "ground")));
    for (int side = 0; side < HAND_SIDES; side++) {
        const proto_hand *hand = &got->hands[side];
        const json_t *shown = json_object_get(listed, names_of_hands[side]);
        ck_assert_int_eq(hand->detail != DETAIL_UNTRACKED, shown != NULL);
        if (shown)
            assert_numbers(hand->detail == DETAIL_JOINTS ? hand->joints : hand->wrist, shown,
                           hand->detail == DETAIL_JOINTS ? "joints" : "wrist");
        ck_assert_uint_eq(hand->holding, json_integer_value(json_object_get(shown, "holding")));
        ck_assert_uint_eq(__builtin_popcount(hand->touching),
                          json_array_size(json_object_get(shown, "touching")));
    }
}

static void assert_object(const proto_object *got, const json_t *listed) {
    assert_numbers(got->pose, listed, "pose");
    ck_assert_uint_eq(got->carrier, json_integer_value(json_object_get(listed, "carrier")));
    ck_assert(got->fastened == json_is_true(json_object_get(listed, "fastened")));
    ck_assert(got->target == json_number_value(json_object_get(listed, "target")));
    size_t hands = __builtin_popcount(got->hands);
    for (uint32_t i = 0; i < got->other_count; i++)
        hands += __builtin_popcount(got->others[i].hands);
    ck_assert_uint_eq(hands, json_array_size(json_object_get(listed, "holders")));
}

static void assert_states(const json_t *vectors, const json_t *states, size_t least) {
    packed_receiver receiver = {.id = (uint32_t)json_integer_value(json_object_get(vectors, "id"))};
    for (size_t axis = 0; axis < 3; axis++)
        receiver.origin[axis] =
            json_number_value(json_array_get(json_object_get(vectors, "origin"), axis));
    plain_decoder *decoder = plain_decoder_create();
    ck_assert_uint_ge(json_array_size(states), least);
    for (size_t i = 0; i < json_array_size(states); i++) {
        byte_buffer bytes = bytes_of(json_array_get(states, i));
        const json_t *listed = json_object_get(json_array_get(states, i), "state");
        const json_t *users = json_object_get(listed, "users");
        const json_t *objects = json_object_get(listed, "objects");
        server_message got;
        ck_assert_ptr_null(packed_decode_server(&receiver, decoder, bytes.bytes, bytes.size, &got));
        ck_assert_uint_eq(got.state.tick, json_integer_value(json_object_get(listed, "tick")));
        ck_assert(got.state.user_count == json_array_size(users) &&
                  got.state.object_count == json_array_size(objects));
        assert_numbers(got.state.rig.origin, json_object_get(listed, "you"), "origin");
        assert_avatar(&got.state.body, json_object_get(listed, "you"));
        for (size_t k = 0; k < got.state.user_count; k++)
            assert_avatar(&got.state.users[k], json_array_get(users, k));
        for (size_t k = 0; k < got.state.object_count; k++)
            assert_object(&got.state.objects[k], json_array_get(objects, k));
        buffer_free(&bytes);
    }
    packed_receiver_free(&receiver);
    plain_decoder_free(decoder);
}

START_TEST(the_golden_states_decode_as_listed) {
    json_t *vectors = load_vectors();
    assert_states(vectors, json_object_get(vectors, "states"), 3);
    assert_states(vectors, json_object_get(json_object_get(vectors, "machines"), "states"), 2);
    json_decref(vectors);
}

static void assert_inputs(const json_t *inputs, size_t least) {
    plain_decoder *decoder = plain_decoder_create();
    ck_assert_uint_ge(json_array_size(inputs), least);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        byte_buffer bytes = bytes_of(json_array_get(inputs, i));
        byte_buffer again = {0};
        client_message got;
        ck_assert_ptr_null(packed_decode_client(decoder, bytes.bytes, bytes.size, &got));
        vec3 head = got.input.head.position;
        quat rotation = got.input.head.rotation;
        assert_numbers(
            (double[]){head.x, head.y, head.z, rotation.x, rotation.y, rotation.z, rotation.w},
            json_object_get(json_array_get(inputs, i), "input"), "head");
        encode_client_packed(&again, &got);
        ck_assert_uint_eq(again.size, bytes.size);
        ck_assert_mem_eq(again.bytes, bytes.bytes, bytes.size);
        buffer_free(&again);
        buffer_free(&bytes);
    }
    plain_decoder_free(decoder);
}

START_TEST(the_golden_inputs_decode_and_encode_to_the_same_bytes) {
    json_t *vectors = load_vectors();
    assert_inputs(json_object_get(vectors, "inputs"), 2);
    assert_inputs(json_object_get(json_object_get(vectors, "machines"), "inputs"), 1);
    json_decref(vectors);
}

TEST_CASE(vectors, the_golden_states_decode_as_listed,
          the_golden_inputs_decode_and_encode_to_the_same_bytes)
