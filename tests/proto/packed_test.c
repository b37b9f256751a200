// The packed codec: its codes, an avatar's deltas, inputs, and bytes that mean harm.
#include <math.h>

#include "collision/hand/tracking/skeleton.h"
#include "proto/packed/avatar_low.h"
#include "proto/packed/packed.h"
#include "tests/support/encode_client.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

START_TEST(every_code_comes_back_as_it_was_written) {
    const int32_t numbers[] = {0, 1, -1, 2, 127, 128, -129, 65535, INT32_MAX, INT32_MIN + 1024};
    byte_buffer out = {0};
    bit_writer to = bits_begin(&out, 4096);
    for (unsigned i = 0; i < 100; i++) {
        bits_put_signed(&to, numbers[i % 10], i / 10);
        bits_put_count(&to, (uint64_t)(uint32_t)numbers[i % 10] << i / 5);
        bits_put_fixed(&to, (int32_t)i - 50, 7);
    }
    bits_end(&to);
    bit_reader from = {out.bytes, out.size, 0};
    for (unsigned i = 0; i < 100; i++) {
        ck_assert_int_eq(bits_get_signed(&from, i / 10), numbers[i % 10]);
        ck_assert_uint_eq(bits_get_count(&from, PROTO_MAX_TICK),
                          (uint64_t)(uint32_t)numbers[i % 10] << i / 5);
        ck_assert_int_eq(bits_get_fixed(&from, 7), (int32_t)i - 50);
    }
    ck_assert(!bits_overran(&from) && from.at + 8 > 8 * out.size);
    bits_get(&from, 8);
    ck_assert(bits_overran(&from));
    buffer_free(&out);
}

// Mostly drifts; now and then leaps kilometres, loses a hand or touches something.
static void stir(avatar_view *view, random_source *random) {
    bool leap = random_bits(random) % 40 == 0;
    view->feet =
        leap ? random_point(random, 2000) : vec_add(view->feet, random_point(random, 0.05F));
    view->head = (pose){vec_add(vec_raise(view->feet, 1.6F), random_point(random, 0.1F)),
                        random_rotation(random)};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_view *hand = &view->hands[side];
        hand->tracked = random_bits(random) % 20 > 0;
        hand->touching =
            hand->tracked && random_bits(random) % 4 == 0 ? random_bits(random) >> 7 : 0;
        hand->holding = hand->tracked && leap ? random_bits(random) % 4097 : 0;
        quat rotation =
            quat_blend(quat_unit(hand->wrist.rotation), random_rotation(random), leap ? 1 : 0.05F);
        hand->wrist = (pose){vec_add(view->head.position, random_point(random, 0.5F)), rotation};
        float curl = random_between(random, 0, leap ? 1 : 0.05F);
        skeleton_pose(side, hand->wrist, (float[]){curl, curl, curl / 2, curl, 0}, hand->joints);
    }
}

static float angle_between(quat a, quat b) {
    quat rotation = quat_mul(a, quat_inverse(b));
    return 2 * vec_length((vec3){rotation.x, rotation.y, rotation.z});
}

static void assert_alike(const avatar_view *got, const avatar_view *sent, bool in_full) {
    float rounding = 0.0005F; // Of floats, 2 km out.
    ck_assert_float_le(vec_distance(got->head.position, sent->head.position),
                       (in_full ? 0.0009F : 0.007F) + rounding);
    ck_assert_float_le(vec_distance(got->feet, sent->feet),
                       (in_full ? 0.0009F : 0.007F) + rounding);
    ck_assert_float_le(angle_between(got->head.rotation, sent->head.rotation),
                       in_full ? 0.004F : 0.032F);
    for (int side = 0; side < HAND_SIDES; side++) {
        const hand_view *hand = &sent->hands[side];
        ck_assert(got->hands[side].tracked == hand->tracked &&
                  got->hands[side].holding == hand->holding);
        ck_assert_uint_eq(got->hands[side].touching, in_full ? hand->touching : 0);
        float worst =
            hand->tracked ? vec_distance(got->hands[side].wrist.position, hand->wrist.position) : 0;
        for (int joint = 0; in_full && hand->tracked && joint < HAND_JOINTS; joint++)
            worst = max_f(worst, vec_distance(got->hands[side].joints[joint], hand->joints[joint]));
        ck_assert_float_le(worst, (in_full ? AVATAR_DELTA_JOINT_ERROR : 0.007F) + rounding / 2);
    }
}

START_TEST(a_chain_stays_true_from_whichever_keyframe_it_is_joined_at) {
    random_source random = {5};
    avatar_view sent = {0};
    delta_baseline encoder = {0};
    delta_baseline decoder;
    byte_buffer out = {0};
    for (int send = 0; send < 2000; send++) {
        stir(&sent, &random);
        buffer_clear(&out);
        avatar_delta_advance(&encoder, &sent, &out);
        if (send % 97 == 0) {
            buffer_clear(&out);
            avatar_delta_write_keyframe(&encoder, &out);
            decoder = (delta_baseline){0};
        }
        avatar_low_write(&sent, &out);
        bit_reader from = {out.bytes, out.size, 0};
        (send % 97 ? avatar_delta_read : avatar_delta_read_keyframe)(&decoder, &from);
        avatar_view got;
        avatar_delta_show(&decoder, &got);
        assert_alike(&got, &sent, true);
        avatar_low_read(&got, &from);
        assert_alike(&got, &sent, false);
        ck_assert_uint_eq(from.at, 8 * out.size);
    }
    buffer_free(&out);
}

static client_message full_input(void) {
    client_message sent = {.kind = CLIENT_INPUT, .has_ack = true, .ack = PROTO_MAX_TICK};
    sent.input = (user_input){.seq = 70000,
                              .dt = 1.0F / 90,
                              .head = {{1, 1.7F, -2}, {0, 0.6F, 0, 0.8F}},
                              .has_yaw = true,
                              .yaw = -2.5F,
                              .move_x = 1.25F,
                              .recenter = true,
                              .has_teleport = true,
                              .teleport = {5e6 + 0.001, 2, -3},
                              .has_epoch = true,
                              .epoch = 300};
    hand_input *left = &sent.input.hands[HAND_LEFT];
    *left = (hand_input){.source = HAND_BARE, .has_radii = true};
    skeleton_pose(HAND_LEFT, sent.input.head, (float[]){0.1F, 0.3F, 0.5F, 0.7F, 1}, left->joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        left->radii[joint] = skeleton_radius(joint);
    sent.input.hands[HAND_RIGHT] = (hand_input){
        .source = HAND_CONTROLLER, .grip = sent.input.head, .squeeze = 1, .trigger = 0.3F};
    return sent;
}

START_TEST(an_input_arrives_within_a_quarter_of_a_millimetre) {
    client_message sent = full_input();
    client_message got;
    byte_buffer out = {0};
    plain_decoder *decoder = plain_decoder_create();
    encode_client_packed(&out, &sent);
    ck_assert_ptr_null(packed_decode_client(decoder, out.bytes, out.size, &got));
    const user_input *input = &got.input;
    ck_assert(got.kind == CLIENT_INPUT && got.has_ack && got.ack == sent.ack &&
              input->seq == 70000);
    ck_assert(input->dt == sent.input.dt && input->yaw == -2.5F && input->move_x == 1.25F &&
              input->move_z == 0);
    ck_assert(input->recenter && input->has_epoch && input->epoch == 300 &&
              input->teleport[0] == 5e6 + 0.001);
    ck_assert(vec_equal(input->head.position, sent.input.head.position));
    ck_assert_float_lt(
        angle_between(input->hands[HAND_RIGHT].grip.rotation, sent.input.head.rotation), 1e-4F);
    ck_assert(input->hands[HAND_RIGHT].squeeze == 1 &&
              fabsf(input->hands[HAND_RIGHT].trigger - 0.3F) < 0.002F);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        ck_assert_float_lt(
            vec_distance(input->hands[0].joints[joint], sent.input.hands[0].joints[joint]),
            0.00022F);
        ck_assert_float_eq_tol(input->hands[0].radii[joint], skeleton_radius(joint), 0.0001F);
    }
    for (size_t size = 1; size < out.size; size++)
        ck_assert_int_eq(packed_decode_client(decoder, out.bytes, size, &got)->code,
                         ERROR_MALFORMED);

    sent.input.hands[HAND_LEFT].joints[0].y = INFINITY;
    buffer_clear(&out);
    encode_client_packed(&out, &sent);
    ck_assert_str_eq(packed_decode_client(decoder, out.bytes, out.size, &got)->message,
                     "`left` must be finite");
    plain_decoder_free(decoder);
    buffer_free(&out);
}

static void write_state(byte_buffer *out, delta_baseline *baseline, const avatar_view *view,
                        packed_entry kind) {
    packed_state_opening(out, 2);
    packed_state_you(out, &(rig_view){.seq = 9}, &(exact_view){.hands[HAND_RIGHT].stopped = true},
                     (proto_value){0});
    packed_state_count(out, 2);
    packed_state_entry(out, 1, kind);
    size_t start = out->size;
    avatar_delta_advance(baseline, view, out);
    if (kind == ENTRY_KEYFRAME) {
        out->size = start;
        avatar_delta_write_keyframe(baseline, out);
    }
    packed_state_entry(out, 500, ENTRY_LOW);
    avatar_low_write(view, out);
    packed_state_count(out, 1);
    packed_state_object(out, 3, &(object_view){POSE_IDENTITY, 7, 2, true, 1.5F, 1, .id = 3},
                        "hook");
}

START_TEST(a_link_with_no_chain_to_go_on_from_is_refused) {
    delta_baseline baseline = {0};
    byte_buffer out = {0};
    packed_receiver receiver = {.id = 1};
    plain_decoder *decoder = plain_decoder_create();
    server_message got;
    write_state(&out, &baseline, &(avatar_view){0}, ENTRY_DELTA);
    ck_assert_ptr_nonnull(strstr(
        packed_decode_server(&receiver, decoder, out.bytes, out.size, &got)->message, "user 1"));
    packed_receiver_free(&receiver);
    plain_decoder_free(decoder);
    buffer_free(&out);
}

// The sanitizers watch this one.
START_TEST(damaged_states_and_inputs_are_refused_or_make_finite_nonsense) {
    random_source random = {11};
    avatar_view view = {0};
    delta_baseline baseline = {0};
    byte_buffer out = {0};
    packed_receiver receiver = {.id = 1};
    plain_decoder *decoder = plain_decoder_create();
    client_message input = full_input();
    int refused = 0;
    for (int i = 0; i < 20000; i++) {
        stir(&view, &random);
        buffer_clear(&out);
        if (i % 4 == 3)
            encode_client_packed(&out, &input);
        else
            write_state(&out, &baseline, &view, i % 4 ? ENTRY_DELTA : ENTRY_KEYFRAME);
        for (int flips = i % 4 ? 1 + i % 7 : 0; flips > 0; flips--)
            out.bytes[1 + random_bits(&random) % (out.size - 1)] = (uint8_t)random_bits(&random);
        server_message state;
        client_message heard;
        const plain_fault *fault =
            i % 4 == 3 ? packed_decode_client(decoder, out.bytes, out.size, &heard)
                       : packed_decode_server(&receiver, decoder, out.bytes, out.size, &state);
        refused += fault != NULL;
        if (i % 4 == 0 && (fault || state.state.users[0].id != 501 ||
                           strcmp(state.state.objects[0].socket, "hook") != 0))
            ck_abort_msg("an undamaged keyframe was misread");
        if (!fault && !(i % 4 == 3 ? fabsf(heard.input.head.position.x) <= INPUT_MAX_COORDINATE
                                   : isfinite(state.state.body.head[0])))
            ck_abort_msg("a number that is not finite was let through");
    }
    ck_assert_int_gt(refused, 1000);
    packed_receiver_free(&receiver);
    plain_decoder_free(decoder);
    buffer_free(&out);
}

TEST_CASE(packed, every_code_comes_back_as_it_was_written,
          a_chain_stays_true_from_whichever_keyframe_it_is_joined_at,
          an_input_arrives_within_a_quarter_of_a_millimetre,
          a_link_with_no_chain_to_go_on_from_is_refused,
          damaged_states_and_inputs_are_refused_or_make_finite_nonsense)
