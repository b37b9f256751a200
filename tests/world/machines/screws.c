// Screws, and the tools that turn them.
#include "tests/world/machines/plant.h"

enum { CASING = 1, BOLT, TOOL };

#define TURN (2 * VEC_PI)
#define UP ((vec3){0, 1, 0})
#define HEAD ((vec3){0, 1.03F, -0.55F})

// The bolt's shank is modelled in a casing that has no hole.
#define SCREW_KEYS(joint, tool)                                                                    \
    "'objects': [{'name': 'casing', 'locked': true, " BOX(                                         \
        0, 0.9, -0.55, 0.1, 0.1, 0.1) "},"                                                         \
                                      "{'name': 'bolt', 'parent': 'casing', " BOX(                 \
                                          0, 0.99, -0.55, 0.02, 0.04,                              \
                                          0.02) ","                                                \
                                                " 'joint': {'type': 'screw', 'pitch': 0.004, "     \
                                                "'max': 1080, 'comes_out': true" joint "}},"       \
                                                "{'name': 'tool', " tool "}]"

#define WRENCH BOX(0.4, 0.9, -0.55, 0.24, 0.01, 0.03)
#define NEEDS_TOOL ", 'tool': ['tool']"

static test_hand *right_of(play *play) {
    return &play->users->hands[HAND_RIGHT];
}

// Takes the tool, and brings this point of it down onto the head.
static void put_on(play *play, vec3 grip, vec3 point, float depth) {
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, grip), TOOL);
    plant_move(play, right_of(play), (vec3){0, 0.25F, 0}, 0.4F);
    vec3 way = vec_sub(HEAD, pose_apply(play_object(play, TOOL).pose, point));
    plant_move(play, right_of(play), vec_level(way), 0.5F);
    way = vec_sub(HEAD, pose_apply(play_object(play, TOOL).pose, point));
    plant_move(play, right_of(play), vec_raise(way, -depth), 0.6F);
    plant_wait(play, 0.2F);
}

static void put_wrench_on(play *play, float depth) {
    put_on(play, (vec3){0.5F, 0.93F, -0.55F}, (vec3){-0.1F, 0, 0}, depth);
}

START_TEST(fingers_turn_a_screw_out_and_it_goes_back_in) {
    play *play = plant_start(BENCH, SCREW_KEYS("", WRENCH));
    test_hand *right = right_of(play);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.01F)), BOLT);
    plant_swing(play, right, HEAD, UP, 2 * TURN, 3);
    ck_assert_float_eq_tol(plant_value(play, BOLT), 2 * TURN, 0.05F);
    ASSERT_NEAR(props_position(play, BOLT), 0, 0.998F, -0.55F, 1e-4F);
    plant_swing(play, right, HEAD, UP, 1.2F * TURN, 2);
    ck_assert(!play_object(play, BOLT).jointed && play_object(play, BOLT).holder);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
    ck_assert_int_eq(play_count(play, EVENT_UNSOCKET, REASON_NONE), 1);
    plant_move(play, right, (vec3){0, 0.2F, 0}, 0.5F);
    ck_assert_float_gt(props_position(play, BOLT).y, 1.15F);

    plant_move(play, right, vec_sub((vec3){0.01F, 1.02F, -0.55F}, props_position(play, BOLT)),
               0.5F);
    plant_let_go(play, right);
    ck_assert(play_object(play, BOLT).jointed);
    ck_assert_float_eq_tol(plant_value(play, BOLT), 3 * TURN, 1e-4F);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.02F)), BOLT);
    plant_swing(play, right, HEAD, UP, -3.1F * TURN, 4);
    ASSERT_NEAR(props_position(play, BOLT), 0, 0.99F, -0.55F, 1e-5F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MIN), 1);
    play_end(play);
}
END_TEST

START_TEST(a_screw_turns_in_a_hand_that_has_no_space_to_go_round) {
    play *play = plant_start(BENCH ", {" BOX(0.08, 0.9, -0.6, 0.03, 0.25, 0.03) "}, {" BOX(
                                 -0.08, 0.9, -0.6, 0.03, 0.25, 0.03) "}",
                             SCREW_KEYS("", WRENCH));
    test_hand *right = right_of(play);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.01F)), BOLT);
    plant_swing(play, right, HEAD, UP, 2 * TURN, 3);
    ck_assert_float_eq_tol(plant_value(play, BOLT), 2 * TURN, 0.05F);
    plant_swing(play, right, HEAD, UP, -TURN, 2);
    ck_assert_float_eq_tol(plant_value(play, BOLT), TURN, 0.05F);
    plant_swing(play, right, HEAD, UP, 2.2F * TURN, 3);
    plant_move(play, right, (vec3){0, 0.2F, 0}, 0.5F);
    ck_assert_float_gt(props_position(play, BOLT).y, 1.15F);
    ck_assert_int_eq(play_count(play, EVENT_UNSOCKET, REASON_NONE), 1);
    play_end(play);
}
END_TEST

START_TEST(a_screw_that_is_turned_at_its_hole_goes_in_without_being_let_go) {
    play *play = plant_start(BENCH, SCREW_KEYS("", WRENCH));
    test_hand *right = right_of(play);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.01F)), BOLT);
    plant_swing(play, right, HEAD, UP, 3.25F * TURN, 4);
    plant_move(play, right, (vec3){0, 0.2F, 0}, 0.5F);
    plant_move(play, right, (vec3){0, -0.2F, 0}, 0.5F);
    ck_assert(!play_object(play, BOLT).jointed);
    plant_swing(play, right, HEAD, UP, -3.35F * TURN, 4);
    ck_assert(play_object(play, BOLT).jointed && play_object(play, BOLT).holder);
    ASSERT_NEAR(props_position(play, BOLT), 0, 0.99F, -0.55F, 1e-5F);
    ck_assert_int_eq(play_count(play, EVENT_UNSOCKET, REASON_NONE), 1);
    ck_assert_int_eq(play_count(play, EVENT_SOCKET, REASON_NONE), 1);
    play_end(play);
}
END_TEST

START_TEST(a_wrench_turns_a_bolt_that_fingers_keep_it_just_off_but_none_under_a_cover) {
#define FLANGE ", {" BOX(0, 0.9, -0.55, 0.56, 0.12, 0.56) "}"
    const char *scenery[] = {BENCH FLANGE,
                             BENCH FLANGE ", {" BOX(0, 1.033, -0.55, 0.08, 0.014, 0.08) "}"};
    for (int covered = 0; covered < 2; covered++) {
        play *play = plant_start(scenery[covered],
                                 SCREW_KEYS(NEEDS_TOOL, BOX(0.42, 0.9, -0.55, 0.24, 0.01, 0.03)));
        put_wrench_on(play, 0);
        ck_assert_float_gt(props_position(play, TOOL).y, HEAD.y + 0.015F);
        plant_swing(play, right_of(play), HEAD, UP, TURN / 2, 1);
        ck_assert_float_eq_tol(plant_value(play, BOLT), covered ? 0 : TURN / 2, 0.1F);
        play_end(play);
    }
}
END_TEST

START_TEST(with_a_tool_named_fingers_neither_turn_nor_push_it_but_can_lift_it_out) {
    play *play = plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, WRENCH));
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.01F)), 0);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_FASTENED), 1);
    plant_swing(play, right_of(play), HEAD, UP, 3, 1);
    ck_assert_float_eq(plant_value(play, BOLT), 0);
    plant_let_go(play, right_of(play));
    plant_send(play, BOLT, 3 * TURN);
    ck_assert(play_object(play, BOLT).jointed);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, vec_raise(HEAD, 0.02F)), BOLT);
    ck_assert(!play_object(play, BOLT).jointed);
    play_end(play);
}
END_TEST

START_TEST(a_wrench_pivots_about_a_bolt_and_turns_it_for_many_turns) {
    const float depths[] = {-0.008F, 0, 0.03F};
    for (int run = 0; run < 6; run++) {
        play *play = plant_start(
            BENCH, run < 3 ? SCREW_KEYS(NEEDS_TOOL, WRENCH)
                           : SCREW_KEYS(NEEDS_TOOL, WRENCH ", 'mate': {'position': [-0.1, 0, 0]}"));
        test_hand *right = right_of(play);
        put_wrench_on(play, depths[run % 3]);
        ASSERT_BETWEEN(plant_value(play, BOLT), 0, 0.03, run);
        plant_swing(play, right, HEAD, UP, 2.5F * TURN, 5);
        ASSERT_BETWEEN(plant_value(play, BOLT), 2.5 * TURN - 0.1, 2.5 * TURN + 0.1, run);
        vec3 jaw = pose_apply(play_object(play, TOOL).pose, (vec3){-0.1F, 0, 0});
        ASSERT_BETWEEN(vec_level_distance(jaw, HEAD), 0, 0.005, run);
        plant_swing(play, right, HEAD, UP, -2.6F * TURN, 5);
        ASSERT_BETWEEN(plant_value(play, BOLT), 0, 0, run);
        plant_swing(play, right, HEAD, UP, 0.1F * TURN, 0.3F);
        plant_move(play, right, (vec3){0, 0.12F, 0}, 0.3F);
        plant_swing(play, right, HEAD, UP, 2, 1);
        ASSERT_BETWEEN(plant_value(play, BOLT), 0, 0.1, run);
        ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, TOOL);
        play_end(play);
    }
}
END_TEST

START_TEST(a_wrench_follows_a_hand_that_does_not_turn_its_wrist) {
    play *play = plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, WRENCH));
    test_hand *right = right_of(play);
    put_wrench_on(play, 0);
    for (int i = 0; i < 120; i++) {
        vec3 arm = vec_sub(right->wrist.position, HEAD);
        plant_move(play, right, vec_sub(quat_rotate(quat_about(UP, TURN / 120), arm), arm), 0);
    }
    ck_assert_float_eq_tol(plant_value(play, BOLT), TURN, 0.1F);
    play_end(play);
}
END_TEST

START_TEST(a_ratchet_turns_one_way_and_trembling_does_not_drive_it) {
    play *play = plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, WRENCH ", 'ratchet': true"));
    test_hand *right = right_of(play);
    put_wrench_on(play, 0);
    for (int stroke = 0; stroke < 6; stroke++) {
        plant_swing(play, right, HEAD, UP, 1, 0.3F);
        plant_swing(play, right, HEAD, UP, -1, 0.3F);
    }
    float turned = plant_value(play, BOLT);
    ck_assert_float_eq_tol(turned, 5.5F, 0.1F);
    for (int shake = 0; shake < 40; shake++)
        plant_swing(play, right, HEAD, UP, shake % 2 ? -0.04F : 0.04F, 0.05F);
    ck_assert_float_eq_tol(plant_value(play, BOLT), turned, 1e-3F);
    play_end(play);
}
END_TEST

START_TEST(a_driver_turns_a_screw_by_the_wrist_even_held_askew) {
    play *play =
        plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, BOX(0.4, 0.9, -0.55, 0.015, 0.2, 0.015)));
    test_hand *right = right_of(play);
    put_on(play, (vec3){0.41F, 1.07F, -0.55F}, (vec3){0, 0, 0}, 0);
    plant_swing(play, right, HEAD, (vec3){0, 0, 1}, 0.12F, 0.2F);
    float before = plant_value(play, BOLT);
    vec3 shaft = quat_rotate(quat_about((vec3){0, 0, 1}, 0.12F), UP);
    plant_swing(play, right, HEAD, shaft, 2 * TURN, 3);
    ck_assert_float_eq_tol(plant_value(play, BOLT) - before, 2 * TURN, 0.15F);
    play_end(play);
}
END_TEST

START_TEST(a_pipe_in_the_way_stops_the_wrench_and_so_the_bolt) {
    play *play = plant_start(BENCH ", {" BOX(0, 0.9, -0.68, 0.04, 0.4, 0.04) "}",
                             SCREW_KEYS(NEEDS_TOOL, WRENCH));
    put_wrench_on(play, 0);
    plant_swing(play, right_of(play), HEAD, UP, 1.9F, 1);
    ASSERT_BETWEEN(plant_value(play, BOLT), 1.1, 1.45, 0);
    play_end(play);
}
END_TEST

START_TEST(only_a_tool_turns_a_bolt_and_one_that_passes_by_does_not) {
    play *play = plant_start(BENCH, SCREW_KEYS("", WRENCH));
    put_wrench_on(play, 0);
    plant_swing(play, right_of(play), HEAD, UP, 2, 1);
    ck_assert_float_eq(plant_value(play, BOLT), 0);
    play_end(play);

    play = plant_start(BENCH, SCREW_KEYS("", WRENCH ", 'tool': true"));
    put_on(play, (vec3){0.5F, 0.93F, -0.55F}, (vec3){-0.1F, 0, -0.2F}, -0.005F);
    plant_move(play, right_of(play), (vec3){0, 0, -0.4F}, 0.5F);
    ck_assert_float_eq(plant_value(play, BOLT), 0);
    plant_move(play, right_of(play), (vec3){0, 0.05F, 0.2F}, 0.3F);
    plant_move(play, right_of(play), (vec3){0, -0.05F, 0}, 0.3F);
    plant_swing(play, right_of(play), HEAD, UP, 2, 1);
    ck_assert_float_eq_tol(plant_value(play, BOLT), 2, 0.1F);
    play_end(play);
}
END_TEST

START_TEST(a_screw_that_is_sent_past_its_end_is_loose_and_is_saved_so) {
    play *play = plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, WRENCH));
    plant_send(play, BOLT, 100);
    plant_wait(play, 1);
    ck_assert(!play_object(play, BOLT).jointed && !play_object(play, BOLT).socket);
    ck_assert_int_eq(command_turn(play->world, (object_id)BOLT, 0), COMMAND_NOT_JOINTED);
    command_move(play->world, (object_id)BOLT,
                 &(object_placement){.position = {-0.4, 0.902, -0.55}});
    plant_restart(play);
    ck_assert(!play_object(play, BOLT).jointed);
    ASSERT_NEAR(props_position(play, BOLT), -0.4F, 0.902F, -0.55F, 1e-4F);
    command_move(play->world, (object_id)BOLT, &(object_placement){.position = {0, 1.03, -0.55}});
    plant_send(play, BOLT, TURN);
    plant_restart(play);
    ASSERT_NEAR(props_position(play, BOLT), 0, 0.994F, -0.55F, 1e-4F);
    play_end(play);
}
END_TEST

START_TEST(a_noisy_bare_hand_turns_a_bolt_with_a_wrench) {
    for (int run = 0; run < 6; run++) {
        play *play =
            plant_start(BENCH, SCREW_KEYS(NEEDS_TOOL, BOX(0.4, 0.9, -0.55, 0.03, 0.3, 0.03)));
        test_hand *right = right_of(play);
        play->random.state = run;
        right->noise = 0.002F;
        story_take(play, play->users, HAND_RIGHT, (vec3){0.4F, 1.12F, -0.55F}, TOOL);
        plant_move(play, right, (vec3){0, 0.2F, 0}, 0.5F);
        plant_swing(play, right, right->wrist.position, (vec3){0, 0, 1}, -VEC_PI / 2, 0.5F);
        for (int pass = 0; pass < 2; pass++) {
            vec3 jaw = pose_apply(play_object(play, TOOL).pose, (vec3){0, 0.02F, 0});
            plant_move(play, right, vec_sub(vec_raise(HEAD, pass ? 0.012F : 0.15F), jaw), 0.7F);
        }
        plant_wait(play, 0.3F);
        float before = plant_value(play, BOLT);
        plant_swing(play, right, HEAD, UP, 1.5F * TURN, 4);
        ASSERT_BETWEEN(plant_value(play, BOLT) - before, 1.5 * TURN - 0.2, 1.5 * TURN + 0.2, run);
        ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, TOOL);
        play_end(play);
    }
}
END_TEST

START_TEST(a_level_bolt_in_a_wall_is_turned_out_by_a_wrench_and_goes_back_in) {
    play *play = plant_start(
        BENCH ", {" BOX(0, 0, -0.9, 3, 3, 0.2) "}",
        "'objects': [{'name': 'plate', " BOX(
            0.6, 0.9, -0.5, 0.1, 0.1,
            0.1) "},"
                 "{'name': 'bolt', 'rotation': [0.70711, 0, 0, 0.70711], " BOX(
                     0, 1.3, -0.82, 0.02, 0.08,
                     0.02) ","
                           " 'joint': {'type': 'screw', 'pitch': 0.01, 'max': 720, 'comes_out': "
                           "true, 'tool': 'tool'}},"
                           "{'name': 'tool', " BOX(0.3, 0.9, -0.55, 0.03, 0.25, 0.01) "}]");
    test_hand *right = right_of(play);
    const vec3 head = {0, 1.3F, -0.74F};
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.3F, 0.95F, -0.52F}), TOOL);
    plant_move(play, right, (vec3){0, 0.17F, 0}, 0.3F);
    plant_move(play, right, (vec3){-0.3F, 0, 0}, 0.5F);
    plant_move(play, right,
               vec_sub(head, pose_apply(play_object(play, TOOL).pose, (vec3){0, 0.23F, 0})), 0.8F);
    plant_swing(play, right, head, (vec3){0, 0, 1}, 2 * TURN + 0.1F, 5);
    ck_assert_float_eq_tol(plant_value(play, BOLT), 2 * TURN, 1e-4F);
    plant_move(play, right, (vec3){0, 0, 0.25F}, 0.5F);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_LEFT, (vec3){0, 1.3F, -0.7F}), BOLT);
    test_hand *left = &play->users->hands[HAND_LEFT];
    plant_move(play, left, (vec3){-0.1F, 0, 0.15F}, 0.5F);
    ck_assert_float_gt(props_position(play, BOLT).z, -0.7F);
    plant_move(play, left, vec_sub((vec3){0.01F, 1.3F, -0.79F}, props_position(play, BOLT)), 0.6F);
    plant_let_go(play, left);
    ck_assert(play_object(play, BOLT).jointed);
    play_end(play);
}
END_TEST

TEST_CASE(screws, a_wrench_turns_a_bolt_that_fingers_keep_it_just_off_but_none_under_a_cover,
          a_screw_turns_in_a_hand_that_has_no_space_to_go_round,
          a_screw_that_is_turned_at_its_hole_goes_in_without_being_let_go,
          fingers_turn_a_screw_out_and_it_goes_back_in,
          with_a_tool_named_fingers_neither_turn_nor_push_it_but_can_lift_it_out,
          a_wrench_pivots_about_a_bolt_and_turns_it_for_many_turns,
          a_wrench_follows_a_hand_that_does_not_turn_its_wrist,
          a_ratchet_turns_one_way_and_trembling_does_not_drive_it,
          a_driver_turns_a_screw_by_the_wrist_even_held_askew,
          a_pipe_in_the_way_stops_the_wrench_and_so_the_bolt,
          only_a_tool_turns_a_bolt_and_one_that_passes_by_does_not,
          a_screw_that_is_sent_past_its_end_is_loose_and_is_saved_so,
          a_noisy_bare_hand_turns_a_bolt_with_a_wrench,
          a_level_bolt_in_a_wall_is_turned_out_by_a_wrench_and_goes_back_in)
