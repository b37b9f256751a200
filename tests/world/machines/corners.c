// What the audit of machines and the random sessions have found, each as the story of one user.
#include "tests/audit/draft.h"
#include "tests/world/machines/plant.h"

#define SLIDER(axis, keys) ", 'joint': {'type': 'slider', 'axis': " axis ", " keys "}"

static vec3 position_of(const play *play, uint32_t object) {
    return play_object(play, object).pose.position;
}

static void drop(play *play, uint32_t object, vec3 at) {
    ck_assert_int_eq(
        command_move(play->world, object, &(object_placement){{at.x, at.y, at.z}, .falls = true}),
        COMMAND_DONE);
    plant_wait(play, 1.5F);
    ck_assert(world_at_rest(play->world));
}

START_TEST(a_user_is_put_on_top_of_a_deck_and_never_in_one_or_under_the_floor) {
    play *play = plant_start("", "'objects': ["
                                 "{'name': 'deck', " BOX(3, 0.1, 0, 2, 0.2, 2)
                                     SLIDER("[0, 1, 0]", "'min': -0.6, 'max': 1") "}]");
    const double low[] = {3, -0.3, 0};
    ck_assert_int_eq(command_move_user(play->world, play->users->id, low, NULL), COMMAND_DONE);
    plant_step(play);
    ASSERT_NEAR(play->users->seen.feet, 3, 0.3F, 0, 1e-3F);

    command_move_user(play->world, play->users->id, (double[]){0, 0, 0}, NULL);
    plant_send(play, 1, -0.6);
    ck_assert_int_eq(command_move_user(play->world, play->users->id, (double[]){3, -0.55, 0}, NULL),
                     COMMAND_DONE);
    plant_step(play);
    ASSERT_NEAR(play->users->seen.feet, 3, 0, 0, 1e-3F);
    play_end(play);
}

START_TEST(what_lies_on_the_lid_of_a_loose_case_falls_when_that_slides_away) {
    play *play = plant_start(
        "", "'objects': ["
            "{'name': 'case', " BOX(
                2, 0, 0, 0.4, 0.2,
                0.4) "},"
                     "{'name': 'lid', 'parent': 'case', " BOX(2, 0.3, 0, 0.4, 0.02, 0.4)
                         SLIDER("[1, 0, 0]", "'max': 0.5") "},"
                                                           "{'name': 'nut', " BOX(0, 0, 3, 0.04,
                                                                                  0.04, 0.04) "}]");
    for (int round = 0; round < 2; round++) {
        drop(play, 3, (vec3){2, 0.321F, 0});
        ASSERT_NEAR(position_of(play, 3), 2, 0.32F, 0, 0.005F);
        plant_send(play, 2, 0.5);
        plant_wait(play, 1);
        ck_assert_float_eq_tol(position_of(play, 3).y, 0.2F, 0.005F);
        plant_send(play, 2, 0);
    }
    play_end(play);
}

START_TEST(a_loose_assembly_comes_down_when_its_jack_draws_in_or_its_foot_is_taken_off) {
    static const char *const KEYS[] = {
        "'objects': ["
        "{'name': 'body', " BOX(2, 0.2, 0, 0.4, 0.2, 0.4) "},"
                                                          "{'name': 'foot', 'parent': 'body', " BOX(
                                                              2, 0, 0, 0.3, 0.1, 0.3) "}]",
        "'objects': ["
        "{'name': 'body', " BOX(2, 0.2, 0, 0.4, 0.2,
                                0.4) "},"
                                     "{'name': 'jack', 'parent': 'body', " BOX(2, 0, 0, 0.3, 0.1,
                                                                               0.3)
                                         SLIDER("[0, 1, 0]", "'max': 0.25, 'speed': 0.5") "}]"};
    for (int jack = 0; jack < 2; jack++) {
        play *play = plant_start("", KEYS[jack]);
        drop(play, 1, (vec3){2, 0.21F, 0});
        ck_assert_float_eq_tol(position_of(play, 1).y, 0.2F, 0.005F);
        if (jack)
            plant_send(play, 2, 0.25);
        else
            drop(play, 2, (vec3){-2, 0.01F, 0});
        plant_wait(play, 1.5F);
        ck_assert_float_eq_tol(position_of(play, 1).y, 0, 0.005F);
        play_end(play);
    }
}

// Under a beam 1.8 m up, a deck comes to the feet, or takes them to a kerb.
START_TEST(a_machine_stops_at_the_shins_of_one_who_has_no_headroom_to_step_up) {
    for (int rides = 0; rides < 2; rides++) {
        play *play = plant_start(
            rides ? ", {" BOX(0, 1.8, -3, 2, 0.1, 2) "}, {" BOX(0, 0, -3, 2, 0.3, 1) "}"
                  : ", {" BOX(0, 1.8, 0, 2, 0.1, 2) "}",
            "'objects': [{'name': 'deck', " BOX(0, 0, 3, 1, 0.05, 1) SLIDER(
                "[0, 0, -1]",
                "'max': 8, 'speed': 3") "},"
                                        "{'name': 'high deck', " BOX(3, 0, 0, 1, 0.3, 1)
                                            SLIDER("[-1, 0, 0]", "'max': 8, 'speed': 3") "}]");
        if (rides)
            command_move_user(play->world, play->users->id, (double[]){0, 0.05, 3}, NULL);
        plant_send(play, rides ? 1 : 2, 8);
        plant_wait(play, 3);
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
        ck_assert_float_eq_tol(plant_value(play, rides ? 1 : 2), rides ? 5.5F : 2.5F, 0.01F);
        ck_assert_float_eq_tol(play->users->seen.feet.y, rides ? 0.05F : 0, 1e-3F);
        play_end(play);
    }
}

// The play holds each step of a user who is alone to its prediction.
START_TEST(one_who_pulls_off_the_part_that_they_stand_on_is_predicted_to_lose_it) {
    play *play = plant_start(
        "",
        "'objects': ["
        "{'name': 'lift', " BOX(3, 0, 0, 2, 0.1, 2)
            SLIDER("[0, 1, 0]", "'max': 1, 'speed': 1") "},"
                                                        "{'name': 'step', 'parent': 'lift', " BOX(
                                                            3, 0.1, 0, 0.8, 0.2, 0.8) "}]");
    command_move_user(play->world, play->users->id, (double[]){3, 0.3, 0}, NULL);
    play->users->input.head.position.y = 0.9F;
    plant_wait(play, 0.1F);
    ck_assert_uint_eq(play->users->seen.ground, 2);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){3.2F, 0.34F, -0.3F}), 2);
    plant_wait(play, 0.5F);
    ck_assert_uint_eq(play->users->seen.ground, 1);
    play_end(play);
}

// The play fails a step that leaves a head in a joint.
START_TEST(a_drawbridge_stops_at_the_head_of_one_who_lies_on_it) {
    play *play = plant_start(
        "",
        "'objects': [{'name': 'bridge', " BOX(
            6, 0, 0, 8, 0.1,
            2) ", 'joint': {'anchor': [-4, 0, 0], 'axis': [0, 0, 1], 'max': 45, 'speed': 20}}]");
    command_move_user(play->world, play->users->id, (double[]){3, 0.1, 0}, NULL);
    for (int low = 160; low >= 12; low -= 4) {
        play->users->input.head.position.y = (float)low / 100;
        plant_step(play);
    }
    play->users->silent = true;
    plant_send(play, 1, 0.78);
    plant_wait(play, 2.5F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    ck_assert_float_eq_tol(plant_value(play, 1), acosf(0.1F / 0.12F), 0.02F);
    play_end(play);
}

START_TEST(a_load_keeps_its_place_on_a_trolley_that_sets_out_while_its_bridge_moves) {
    play *play = plant_start(
        "", "'objects': ["
            "{'name': 'bridge', " BOX(4, 0, 0, 3, 0.1, 1) SLIDER(
                "[0, 0, 1]",
                "'max': 9, 'speed': 2") "},"
                                        "{'name': 'trolley', 'parent': 'bridge', " BOX(4, 0.1, 0, 1,
                                                                                       0.1, 1)
                                            SLIDER("[1, 0, 0]",
                                                   "'max': 1, 'speed': 1") "},"
                                                                           "{'name': 'load', " BOX(
                                                                               4, 0.2, 0, 0.2, 0.2,
                                                                               0.2) "}]");
    plant_send(play, 1, 9);
    plant_wait(play, 1);
    plant_send(play, 2, 1);
    plant_wait(play, 1);
    ASSERT_NEAR(vec_sub(position_of(play, 3), position_of(play, 2)), 0, 0.1F, 0, 0.002F);
    play_end(play);
}

START_TEST(a_machine_pushes_the_hand_of_a_silent_user_however_far_from_them) {
    play *play = plant_start("", "'objects': [{'name': 'ram', " BOX(0.6, 1, 1, 0.4, 0.6, 0.02)
                                     SLIDER("[0, 0, -1]", "'max': 9, 'speed': 12") "}]");
    play->users->hands[HAND_RIGHT] =
        (test_hand){.tracked = true, .wrist = {{0.6F, 1.3F, 0}, QUAT_IDENTITY}};
    plant_wait(play, 0.1F);
    play->users->silent = true;
    plant_send(play, 1, 9);
    plant_wait(play, 0.8F);
    ck_assert_float_eq(plant_value(play, 1), 9);
    ck_assert_float_lt(play->users->seen.hands[HAND_RIGHT].joints[0].z, -8);
    play_end(play);
}

START_TEST(what_lies_on_a_part_falls_when_that_is_removed_from_an_assembly_that_has_moved) {
    play *play = plant_start(
        "", "'objects': ["
            "{'name': 'case', " BOX(
                2, 1, 0, 0.4, 0.2,
                0.4) "},"
                     "{'name': 'lid', 'parent': 'case', " BOX(2, 1.3, 0, 0.4, 0.02, 0.4)
                         SLIDER("[1, 0, 0]", "'max': 0.5") "},"
                                                           "{'name': 'nut', " BOX(0, 0, 3, 0.04,
                                                                                  0.04, 0.04) "}]");
    drop(play, 1, (vec3){2, 0.1F, 0});
    drop(play, 3, (vec3){2, 0.325F, 0});
    ck_assert_int_eq(command_remove(play->world, 2), COMMAND_DONE);
    play->objects_come_and_go = true;
    plant_wait(play, 1);
    ck_assert_float_eq_tol(position_of(play, 3).y, 0.2F, 0.005F);
    play_end(play);
}

// It goes 3 m in a second, and then back at once.
static play *start_with_belt(void) {
    draft scene = draft_start(builder_with_floor());
    source_object *belt = draft_box(&scene, "belt", NULL, (vec3){-1, 0.5F, -2}, (vec3){0.2F, 1, 1});
    draft_key(belt, 0, (vec3){0, 0, 0}, QUAT_IDENTITY);
    draft_key(belt, 1, (vec3){3, 0, 0}, QUAT_IDENTITY);
    scene_description description = draft_finish(&scene, "belt");
    play *play = play_start_on(builder_with_floor(), scene_bake(&description, &(failure){0}));
    play_join(play);
    plant_wait(play, 0.7F);
    command_move_user(play->world, play->users->id, (double[]){0, 0, -2}, NULL);
    plant_wait(play, 0.5F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    ck_assert_float_eq_tol(position_of(play, 1).x, 0.3F, 0.1F);
    return play;
}

START_TEST(an_animation_that_is_blocked_on_its_way_back_is_restored_there) {
    play *play = start_with_belt();
    vec3 blocked = position_of(play, 1);
    plant_restart(play);
    ASSERT_NEAR(position_of(play, 1), blocked.x, blocked.y, blocked.z, 1e-4F);
    play_end(play);
}

START_TEST(an_animation_that_waits_and_is_sent_another_way_says_again_that_it_is_blocked) {
    play *play = start_with_belt();
    command_move_user(play->world, play->users->id, (double[]){0.7, 0, -2}, NULL);
    plant_send(play, 1, 0.5);
    plant_wait(play, 0.2F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 2);
    ck_assert(!play_object(play, 1).running);
    play_end(play);
}

TEST_CASE(machine_corners,
          what_lies_on_a_part_falls_when_that_is_removed_from_an_assembly_that_has_moved,
          a_machine_pushes_the_hand_of_a_silent_user_however_far_from_them,
          a_load_keeps_its_place_on_a_trolley_that_sets_out_while_its_bridge_moves,
          a_drawbridge_stops_at_the_head_of_one_who_lies_on_it,
          one_who_pulls_off_the_part_that_they_stand_on_is_predicted_to_lose_it,
          a_machine_stops_at_the_shins_of_one_who_has_no_headroom_to_step_up,
          a_user_is_put_on_top_of_a_deck_and_never_in_one_or_under_the_floor,
          what_lies_on_the_lid_of_a_loose_case_falls_when_that_slides_away,
          a_loose_assembly_comes_down_when_its_jack_draws_in_or_its_foot_is_taken_off,
          an_animation_that_is_blocked_on_its_way_back_is_restored_there,
          an_animation_that_waits_and_is_sent_another_way_says_again_that_it_is_blocked)
