// What mass, friction and bounce do.
#include <stdio.h>

#include "tests/world/machines/plant.h"

#define UPWARD ((vec3){0, 0.3F, 0})

// A beam on the floor in front of the spawn.
static play *start_with(const char *keys) {
    char text[256];
    snprintf(text, sizeof text,
             "'objects': [{'name': 'beam', " BOX(0, 0, -0.6, 1.2, 0.7, 0.3) "%s}]", keys);
    return plant_start("", text);
}

static test_hand *grab(play *play, test_user *user, hand_side side, float x) {
    ck_assert_uint_eq(plant_grab(play, user, side, (vec3){x, 0.72F, -0.6F}), 1);
    return &user->hands[side];
}

static void move_all(play *play, vec3 motion, float seconds) {
    int steps = (int)(seconds / play->dt);
    for (int i = 0; i < steps; i++) {
        for (test_user *user = play->users; user < play->users + play->user_count; user++)
            for (test_hand *hand = user->hands; hand < user->hands + HAND_SIDES; hand++)
                hand->wrist.position = vec_mad(hand->wrist.position, motion, 1 / (float)steps);
        plant_step(play);
    }
}

START_TEST(one_hand_lifts_its_strength_and_whatever_has_no_given_mass) {
    const char *keys[] = {"", ", 'mass': 25", ", 'mass': 26", ", 'mass': 135"};
    for (int run = 0; run < 4; run++) {
        play *play = start_with(keys[run]);
        plant_move(play, grab(play, play->users, HAND_RIGHT, 0), UPWARD, 0.5F);
        plant_wait(play, 1);
        ASSERT_BETWEEN(props_position(play, 1).y, run < 2 ? 0.26 : 0, run < 2 ? 0.34 : 0.004, run);
        ck_assert_uint_ne(play_object(play, 1).holder, 0);
        play_end(play);
    }
}
END_TEST

START_TEST(too_heavy_a_thing_is_dragged_and_cannot_be_thrown_or_teleported) {
    play *play = start_with(", 'mass': 135");
    test_hand *right = grab(play, play->users, HAND_RIGHT, 0);
    plant_move(play, right, (vec3){0.6F, 0.2F, 0}, 1.2F);
    ASSERT_NEAR(props_position(play, 1), 0.6F, 0, -0.6F, 0.05F);
    play_reach(play, right, vec_add(right->wrist.position, (vec3){-1, 0.3F, 0}), 0, 0.2F);
    right->tracked = false;
    plant_wait(play, 1);
    ASSERT_NEAR(props_position(play, 1), 0.5F, 0, -0.6F, 0.12F);
    grab(play, play->users, HAND_RIGHT, 0.4F);
    story_teleport(play, play->users, (vec3){0, 0, 5}, 0.5F);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_STUCK), 1);
    ck_assert_float_lt(props_position(play, 1).z, -0.5F);
    play_end(play);
}
END_TEST

START_TEST(two_hands_lift_twice_as_much_and_it_sinks_when_one_lets_go) {
    play *play = start_with(", 'mass': 45");
    grab(play, play->users, HAND_RIGHT, 0.3F);
    test_hand *left = grab(play, play->users, HAND_LEFT, -0.3F);
    move_all(play, UPWARD, 0.5F);
    ASSERT_BETWEEN(props_position(play, 1).y, 0.26, 0.34, 0);
    plant_let_go(play, left);
    plant_wait(play, 0.5F);
    ASSERT_BETWEEN(props_position(play, 1).y, 0, 0.005, 0);
    ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, 1);
    play_end(play);
}
END_TEST

START_TEST(two_users_carry_it_together_smoothly_though_their_inputs_come_in_bursts) {
    play *play = start_with(", 'mass': 90");
    test_user *first = play->users;
    test_user *second = play_join(play);
    story_teleport(play, second, (vec3){-0.4F, 0, 0}, 0.1F);
    grab(play, first, HAND_LEFT, 0.3F);
    grab(play, first, HAND_RIGHT, 0.5F);
    grab(play, second, HAND_LEFT, -0.5F);
    move_all(play, vec_scale(UPWARD, 0.1F), 0.3F);
    ck_assert_float_lt(props_position(play, 1).y, 0.004F);
    grab(play, second, HAND_RIGHT, -0.3F);
    ck_assert_uint_eq(play_object(play, 1).other_count, 1);
    ck_assert_uint_eq(play_object(play, 1).others[0].user, second->id);
    move_all(play, UPWARD, 0.6F);
    plant_wait(play, 0.5F);
    ASSERT_BETWEEN(props_position(play, 1).y, 0.27, 0.36, 0);

    float speed = 0;
    for (int i = 0; i < 90; i++) {
        first->silent = i % 3 != 0;
        second->silent = i % 4 != 1;
        float x = props_position(play, 1).x;
        move_all(play, (vec3){0.5F * play->dt, 0, 0}, play->dt * 1.01F);
        float now = (props_position(play, 1).x - x) / play->dt;
        if (i > 30)
            ASSERT_BETWEEN(now - speed, -0.07, 0.07, i);
        speed = now;
    }
    ASSERT_BETWEEN(speed, 0.4, 0.6, 0);
    first->silent = second->silent = false;
    play_leave(play, first);
    plant_wait(play, 1);
    ck_assert_uint_eq(play_object(play, 1).holder, second->id);
    ASSERT_BETWEEN(props_position(play, 1).y, 0, 0.005, 0);
    play_end(play);
}
END_TEST

START_TEST(a_light_thing_is_handed_over_and_not_shared) {
    play *play = start_with(", 'mass': 20");
    test_user *second = play_join(play);
    test_hand *giving = grab(play, play->users, HAND_RIGHT, 0.3F);
    ck_assert_uint_eq(plant_grab(play, second, HAND_RIGHT, (vec3){-0.3F, 0.72F, -0.6F}), 0);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), 1);
    plant_let_go(play, giving);
    ck_assert_uint_eq(play_object(play, 1).holder, second->id);
    play_end(play);
}
END_TEST

// The speed with which a small box leaves a hand that goes at 4 m/s.
static float throw_with(play *play) {
    test_hand *right = props_take(play, 1, (vec3){0, 1.02F, -0.6F});
    plant_move(play, right, (vec3){-0.6F, 0.3F, 0}, 0.5F);
    plant_move(play, right, (vec3){0.8F, 0, 0}, 0.2F);
    right->curl[FINGER_INDEX] = 0;
    plant_move(play, right, (vec3){4 * play->dt, 0, 0}, 0);
    right->tracked = false;
    float x = props_position(play, 1).x;
    plant_wait(play, 0.1F);
    return (props_position(play, 1).x - x) / 0.1F;
}

START_TEST(throws_are_slower_with_mass) {
#define BRICK(more) "'objects': [{'name': 'brick', " BOX(0, 0.9, -0.6, 0.1, 0.1, 0.1) more "}]"
    const char *keys[] = {BRICK(""), BRICK(", 'mass': 0.5"), BRICK(", 'mass': 10"),
                          BRICK(", 'mass': 24")};
    const float speeds[] = {4, 4, 2.83F, 1.54F};
    for (int run = 0; run < 4; run++) {
        play *play = plant_start(BENCH, keys[run]);
        ASSERT_BETWEEN(throw_with(play), 0.95 * speeds[run], 1.05 * speeds[run], run);
        play_end(play);
    }
}
END_TEST

START_TEST(an_object_has_a_friction_and_a_bounce_of_its_own) {
    const char *keys[] = {BRICK(", 'friction': 0.05, 'bounce': 0"),
                          BRICK(", 'friction': 1, 'bounce': 0.8")};
    for (int run = 0; run < 2; run++) {
        play *play = plant_start(
            ", {'rotation': [0, 0, 0.1736, 0.9848], " BOX(5, 1, 0, 4, 0.1, 2) "}", keys[run]);
        command_move(play->world, 1,
                     &(object_placement){{5, 1.11, 0}, {0, 0, 0.1736, 0.9848}, true});
        plant_wait(play, 0.7F);
        ASSERT_BETWEEN(5 - props_position(play, 1).x, run ? -0.01 : 0.5, run ? 0.01 : 0.8, run);
        command_move(play->world, 1, &(object_placement){{0, 1, -3}, {0, 0, 0, 1}, true});
        plant_wait(play, 0.8F);
        ASSERT_BETWEEN(props_position(play, 1).y, run ? 0.5 : 0, run ? 0.75 : 0.003, run);
        play_end(play);
    }
}
END_TEST

START_TEST(a_bounce_keeps_the_share_of_the_speed_that_the_file_gives) {
    const char *keys[] = {BRICK(", 'bounce': 0.5"), BRICK(", 'bounce': 1")};
    for (int run = 0; run < 12; run++) {
        play *play = plant_start("", keys[run % 2]);
        float height = 1 + 0.007F * (float)run;
        command_move(play->world, 1, &(object_placement){{0, height, -3}, {0, 0, 0, 1}, true});
        plant_wait(play, 0.55F);
        float top = 0;
        for (int step = 0; step < 50; step++) {
            plant_step(play);
            top = max_f(top, props_position(play, 1).y);
        }
        ASSERT_BETWEEN(top / height, run % 2 ? 0.92 : 0.2, run % 2 ? 1 : 0.26, run);
        play_end(play);
    }
}
END_TEST

START_TEST(a_heavy_thing_that_is_dragged_off_a_bench_comes_down_and_stops_at_a_wall) {
    play *play = plant_start(
        BENCH ", {" BOX(1.6, 0, 0, 0.2, 2, 4) "}",
        "'objects': [{'name': 'motor', 'mass': 60, " BOX(0.6, 0.9, -0.6, 0.3, 0.3, 0.3) "}]");
    play_walk(play, play->users, 2, 0, 0.5F);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.6F, 1.22F, -0.6F}), 1);
    plant_move(play, &play->users->hands[HAND_RIGHT], (vec3){0.9F, 0, 0}, 1.5F);
    plant_wait(play, 1);
    ASSERT_NEAR(props_position(play, 1), 1.35F, 0, -0.6F, 0.04F);
    ck_assert_float_gt(props_upright(play, 1), 0.999F);
    play_end(play);
}
END_TEST

START_TEST(parts_and_what_lies_on_a_thing_count_toward_its_weight) {
    const char *keys[] = {
        "'objects': [{'name': 'tray', 'mass': 15, " BOX(
            0, 0.9, -0.6, 0.6, 0.03, 0.3) "},"
                                          "{'name': 'ingot', 'mass': 15, 'parent': 'tray', " BOX(
                                              -0.1, 0.93, -0.6, 0.1, 0.05, 0.1) "}]",
        "'objects': [{'name': 'tray', 'mass': 15, " BOX(
            0, 0.9, -0.6, 0.6, 0.03,
            0.3) "},"
                 "{'name': 'ingot', 'mass': 15, " BOX(-0.1, 0.93, -0.6, 0.1, 0.05, 0.1) "}]"};
    for (int run = 0; run < 2; run++) {
        play *play = plant_start(BENCH, keys[run]);
        ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.25F, 0.96F, -0.6F}),
                          1);
        plant_move(play, &play->users->hands[HAND_RIGHT], UPWARD, 0.5F);
        ASSERT_BETWEEN(props_position(play, 1).y, 0.9, 0.904, run);
        play_end(play);
    }
}
END_TEST

TEST_CASE(weight, a_bounce_keeps_the_share_of_the_speed_that_the_file_gives,
          one_hand_lifts_its_strength_and_whatever_has_no_given_mass,
          too_heavy_a_thing_is_dragged_and_cannot_be_thrown_or_teleported,
          two_hands_lift_twice_as_much_and_it_sinks_when_one_lets_go,
          two_users_carry_it_together_smoothly_though_their_inputs_come_in_bursts,
          a_light_thing_is_handed_over_and_not_shared, throws_are_slower_with_mass,
          an_object_has_a_friction_and_a_bounce_of_its_own,
          a_heavy_thing_that_is_dragged_off_a_bench_comes_down_and_stops_at_a_wall,
          parts_and_what_lies_on_a_thing_count_toward_its_weight)
