// Springs, powered joints and moving ground.
#include "tests/world/machines/plant.h"

enum { DECK = 1, CRATE };

// A deck at the spawn's side, 10 cm high, with a crate on it.
#define DECK_KEYS(joint)                                                                           \
    "'objects': [{'name': 'deck', " BOX(3, 0, 0, 3, 0.1,                                           \
                                        3) ", 'joint': {" joint "}},"                              \
                                           "{'name': 'crate', 'mass': 2, " BOX(3.3, 0.1, -0.5,     \
                                                                               0.2, 0.9, 0.2) "}]"

#define LIFT "'type': 'slider', 'max': 6, 'speed': 2"
#define WAGON "'type': 'slider', 'axis': [0, 0, -1], 'max': 40, 'speed': 5"
#define TURNTABLE "'max': 3600, 'speed': 60"

static play *start_aboard(const char *scenery, const char *keys) {
    play *play = plant_start(scenery, keys);
    play_walk(play, play->users, 3, 0, 1.1F);
    ck_assert_uint_eq(play->users->seen.ground, DECK);
    return play;
}

static vec3 on_deck(const play *play, vec3 point) {
    return pose_unapply(play_object(play, DECK).pose, point);
}

// The hand keeps its place in the rig, as a real one does.
static void ride(play *play, test_hand *hand, float seconds) {
    for (int left = (int)(seconds / play->dt); left > 0; left--) {
        plant_step(play);
        const rig_view *rig = &play->users->rig;
        pose frame = {rig->origin, quat_about((vec3){0, 1, 0}, rig->yaw)};
        hand->wrist = pose_compose(frame, play->users->input.hands[HAND_RIGHT].grip);
    }
}

START_TEST(a_button_is_pressed_by_a_finger_and_comes_back) {
    play *play = plant_start(
        BENCH,
        "'objects': [{'name': 'button', " BOX(
            0, 0.95, -0.6, 0.08, 0.03,
            0.08) ","
                  " 'joint': {'type': 'slider', 'axis': [0, -1, 0], 'max': 0.015, 'spring': 0}}]");
    play->objects_may_overtake = false;
    test_hand *right = &play->users->hands[HAND_RIGHT];
    *right = (test_hand){.tracked = true,
                         .wrist = {{0, 1.25F, -0.6F}, quat_about((vec3){1, 0, 0}, -VEC_PI / 2)},
                         .noise = 0.0005F};
    plant_wait(play, 0.1F);
    plant_move(play, right, (vec3){0, -0.115F, 0}, 0.5F);
    for (int i = 0; i < 60; i++) {
        plant_step(play);
        ck_assert_float_gt(plant_value(play, 1), 0.0135F);
    }
    plant_move(play, right, (vec3){0, 0.1F, 0}, 0.1F);
    plant_wait(play, 0.4F);
    ck_assert_float_eq(plant_value(play, 1), 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MIN), 1);
    ck_assert(world_at_rest(play->world));
    play_end(play);
}
END_TEST

START_TEST(a_lever_returns_when_let_go_though_the_hand_stays_there) {
    play *play = plant_start(
        "", "'objects': [{'name': 'lever', " BOX(
                0, 0.9, -0.5, 0.03, 0.3,
                0.03) ","
                      " 'joint': {'axis': [1, 0, 0], 'min': -40, 'max': 40, 'spring': 0}}]");
    test_hand *right = &play->users->hands[HAND_RIGHT];
    for (int way = -1; way <= 1; way += 2) {
        ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.02F, 1.17F, -0.5F}),
                          1);
        float taken = plant_value(play, 1);
        plant_swing(play, right, (vec3){0, 0.9F, -0.5F}, (vec3){1, 0, 0}, 0.5F * (float)way, 0.4F);
        plant_wait(play, 0.5F);
        ck_assert_float_eq_tol(plant_value(play, 1) - taken, 0.5F * (float)way, 0.01F);
        play_reach(play, right, right->wrist.position, 0, 0.05F);
        plant_wait(play, 0.5F);
        ck_assert_float_eq(plant_value(play, 1), 0);
        plant_let_go(play, right);
    }
    play_end(play);
}
END_TEST

START_TEST(a_door_closer_waits_for_whoever_is_in_the_doorway) {
    play *play = plant_start(
        "",
        "'objects': [{'name': 'door', " BOX(
            0, 0.02, -1, 1, 2,
            0.04) ","
                  " 'joint': {'anchor': [-0.5, 0, 0], 'value': 90, 'spring': 0, 'speed': 45}}]");
    ck_assert_float_gt(plant_value(play, 1), 1.5F);
    play_walk(play, play->users, 0.3F, -4, 0.3F);
    plant_wait(play, 3);
    ck_assert_float_gt(plant_value(play, 1), 0.4F);
    play_walk(play, play->users, 0, 2, 0.6F);
    plant_wait(play, 2);
    ck_assert_float_eq(plant_value(play, 1), 0);
    play_end(play);
}
END_TEST

START_TEST(a_powered_joint_travels_at_its_speed_and_hands_do_not_move_it) {
    play *play =
        plant_start("", "'objects': [{'name': 'arm', " BOX(
                            0, 1, -0.6, 0.4, 0.04, 0.04) ","
                                                         " 'joint': {'max': 180, 'speed': 45}}]");
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.15F, 1.06F, -0.6F}), 0);
    plant_move(play, &play->users->hands[HAND_RIGHT], (vec3){0, -0.03F, -0.1F}, 0.3F);
    plant_let_go(play, &play->users->hands[HAND_RIGHT]);
    ck_assert_float_eq(plant_value(play, 1), 0);
    plant_send(play, 1, VEC_PI / 2);
    plant_wait(play, 59.0F / 60);
    ck_assert_float_eq_tol(plant_value(play, 1), VEC_PI / 4, 1e-5F);
    ck_assert(!world_at_rest(play->world));
    plant_restart(play);
    plant_wait(play, 1.1F);
    ck_assert_float_eq(plant_value(play, 1), VEC_PI / 2);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_ARRIVED), 1);
    ck_assert(world_at_rest(play->world));
    plant_send(play, 1, 9);
    plant_wait(play, 2.1F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
    play_end(play);
}
END_TEST

START_TEST(a_lift_runs_only_while_what_it_requires_holds) {
    enum { GATE = 2 };
    play *play = plant_start(
        "", "'objects': [{'name': 'lift', " BOX(
                3, 0, 0, 2, 0.1, 2) ", 'joint': {" LIFT "},"
                                    " 'requires': [{'object': 'gate', 'at': 'min'}]},"
                                    "{'name': 'gate', 'parent': 'lift', " BOX(
                                        2, 0.1, 0, 0.04, 1, 1) ", 'joint': {'value': 45}}]");
    ck_assert_int_eq(command_turn(play->world, (object_id)DECK, 6), COMMAND_INTERLOCKED);
    plant_send(play, GATE, 0);
    plant_send(play, DECK, 6);
    plant_wait(play, 0.5F);
    plant_send(play, GATE, 1);
    plant_wait(play, 1);
    ASSERT_BETWEEN(plant_value(play, DECK), 1, 1.1, 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    play_end(play);
}
END_TEST

START_TEST(a_user_and_a_crate_ride_lifts_wagons_and_turntables) {
    const char *keys[] = {DECK_KEYS(LIFT), DECK_KEYS(WAGON), DECK_KEYS(TURNTABLE)};
    for (int run = 0; run < 3; run++) {
        play *play = start_aboard("", keys[run]);
        test_user *user = play->users;
        vec3 feet = on_deck(play, user->seen.feet);
        for (int leg = 0; leg < 2; leg++) {
            plant_send(play, DECK, leg ? 0 : 6);
            for (int i = 0; i < 400 && !world_at_rest(play->world); i++) {
                plant_step(play);
                ASSERT_NEAR(on_deck(play, user->seen.feet), feet.x, 0.1F, feet.z, 0.001F);
                ASSERT_NEAR(on_deck(play, props_position(play, CRATE)), 0.3F, 0.1F, -0.5F, 0.003F);
                ck_assert(user->rig.grounded && user->rig.fade == 0);
            }
            ASSERT_BETWEEN(plant_value(play, DECK), leg ? 0 : 6, leg ? 0 : 6, run);
            ASSERT_BETWEEN(user->rig.yaw, run == 2 && !leg ? 5.999 : -1e-3,
                           run == 2 && !leg ? 6.001 : 1e-3, run);
        }
        play_end(play);
    }
}
END_TEST

START_TEST(a_rider_walks_teleports_and_steps_off_a_moving_wagon) {
    play *play = start_aboard("", DECK_KEYS(WAGON));
    test_user *user = play->users;
    plant_send(play, DECK, 40);
    vec3 feet = on_deck(play, user->seen.feet);
    play_walk(play, user, -1, 1, 0.5F);
    ASSERT_NEAR(on_deck(play, user->seen.feet), feet.x - 0.5F, 0.1F, feet.z + 0.5F, 0.002F);
    story_teleport(play, user, pose_apply(play_object(play, DECK).pose, (vec3){-1, 0.1F, -1}),
                   0.3F);
    ASSERT_NEAR(on_deck(play, user->seen.feet), -1, 0.1F, -1, 0.1F);
    play_walk(play, user, -2, 0, 0.6F);
    ck_assert_uint_eq(user->seen.ground, 0);
    feet = user->seen.feet;
    plant_wait(play, 1);
    ASSERT_NEAR(user->seen.feet, feet.x, 0, feet.z, 1e-5F);
    ck_assert(play_object(play, DECK).running);
    play_end(play);
}
END_TEST

START_TEST(a_rider_takes_a_thing_and_drops_it_as_on_firm_ground) {
    const char *keys[] = {DECK_KEYS(LIFT), DECK_KEYS(WAGON), DECK_KEYS(TURNTABLE)};
    for (int run = 0; run < 3; run++) {
        play *play = start_aboard("", keys[run]);
        test_hand *right = &play->users->hands[HAND_RIGHT];
        ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){3.3F, 1.02F, -0.5F}),
                          CRATE);
        plant_move(play, right, (vec3){0, 0.15F, 0}, 0.3F);
        plant_wait(play, 0.3F);
        vec3 held = on_deck(play, props_position(play, CRATE));
        ck_assert_int_eq(command_turn(play->world, (object_id)DECK, 40), COMMAND_DONE);
        ride(play, right, 0.7F);
        ASSERT_NEAR(on_deck(play, props_position(play, CRATE)), held.x, held.y, held.z, 0.002F);
        right->curl[FINGER_INDEX] = 0;
        ride(play, right, 0.05F);
        right->tracked = false;
        plant_wait(play, 1.5F);
        ASSERT_NEAR(on_deck(play, props_position(play, CRATE)), held.x, 0.1F, held.z, 0.02F);
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 0);
        play_end(play);
    }
}
END_TEST

START_TEST(a_deck_that_is_flush_with_the_floor_takes_up_its_rider_and_sets_them_down) {
    play *play =
        start_aboard("", "'objects': [{'name': 'deck', " BOX(
                             3, -0.1, 0, 3, 0.1,
                             3) ","
                                " 'joint': {'type': 'slider', 'min': -1, 'max': 3, 'speed': 1}}]");
    plant_send(play, DECK, -0.5);
    plant_wait(play, 1);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 0, 1e-3F);
    plant_send(play, DECK, 2);
    plant_wait(play, 3);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 2, 1e-3F);
    play_end(play);
}
END_TEST

START_TEST(a_lift_stops_before_it_crushes_its_rider_or_whoever_is_under_it) {
    play *play = start_aboard(", {" BOX(3, 3, 0, 6, 0.2, 6) "}", DECK_KEYS(LIFT));
    plant_send(play, DECK, 6);
    plant_wait(play, 2);
    ASSERT_BETWEEN(plant_value(play, DECK), 1.19, 1.2001, 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    ck_assert_int_eq(command_turn(play->world, (object_id)DECK, 6), COMMAND_BLOCKED);

    play_walk(play, play->users, -3, 0, 1);
    plant_send(play, DECK, 6);
    plant_wait(play, 2);
    ASSERT_BETWEEN(plant_value(play, DECK), 1.99, 2.0001, 0); // Now it is the crate.
    play_walk(play, play->users, 3, 0, 0.8F);
    plant_send(play, DECK, 0);
    plant_wait(play, 2);
    ASSERT_BETWEEN(plant_value(play, DECK), 1.6999, 1.71, 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 3);
    play_end(play);
}
END_TEST

START_TEST(a_ram_pushes_crates_along_until_they_meet_a_wall) {
    play *play = plant_start(
        ", {" BOX(6, 0, 3, 0.2, 2, 3) "}",
        "'objects': [{'name': 'ram', " BOX(
            2, 0.01, 3, 0.2, 0.5,
            1) ","
               " 'joint': {'type': 'slider', 'axis': [1, 0, 0], 'max': 5, 'speed': 1}},"
               "{'name': 'one', " BOX(3, 0, 3, 0.4, 0.4,
                                      0.4) "},"
                                           "{'name': 'two', " BOX(4, 0, 3, 0.4, 0.4, 0.4) "}]");
    plant_send(play, 1, 5);
    for (int i = 0; i < 300; i++) {
        plant_step(play);
        props_assert_apart(play);
    }
    ASSERT_BETWEEN(plant_value(play, 1), 2.96, 3, 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    play_end(play);
}
END_TEST

START_TEST(a_joint_stops_at_the_scene_only_if_it_is_made_to) {
#define SLED(more)                                                                                 \
    "'objects': [{'name': 'sled', " BOX(                                                           \
        2, 0, 3, 1, 0.5, 1) ","                                                                    \
                            " 'joint': {'type': 'slider', 'axis': [1, 0, 0], 'max': 9" more "}}]"
    const char *keys[] = {SLED(""), SLED(", 'collide': true"),
                          SLED(", 'collide': true, 'speed': 4")};
    for (int run = 0; run < 3; run++) {
        play *play = plant_start(", {" BOX(6, 0, 3, 0.2, 2, 3) "}", keys[run]);
        plant_send(play, 1, 9);
        plant_wait(play, 2);
        ASSERT_BETWEEN(plant_value(play, 1), run ? 3.39 : 9, run ? 3.4 : 9, run);
        play_end(play);
    }
}
END_TEST

START_TEST(a_command_takes_whoever_is_on_a_lift_that_has_no_power_along_at_once) {
    play *play = start_aboard("", DECK_KEYS("'type': 'slider', 'max': 6"));
    plant_send(play, DECK, 3);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 3.1F, 1e-4F);
    plant_wait(play, 1);
    ck_assert_float_eq_tol(props_position(play, CRATE).y, 3.1F, 0.003F);
    play_end(play);
}
END_TEST

START_TEST(a_user_steps_onto_a_passing_wagon_and_is_held_in_by_its_rail) {
    play *play = plant_start(
        "", "'objects': [{'name': 'deck', " BOX(
                1.5, 0, 12, 2, 0.2, 12) ", 'joint': {" WAGON "}},"
                                        "{'name': 'rail', 'parent': 'deck', 'locked': true, " BOX(
                                            2.45, 0.2, 12, 0.05, 1, 12) "}]");
    plant_send(play, DECK, 40);
    plant_wait(play, 1.5F);
    play_walk(play, play->users, 2, 0, 2);
    ck_assert_uint_eq(play->users->seen.ground, DECK);
    ASSERT_BETWEEN(play->users->seen.feet.x, 2.22, 2.226, 0);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 0);
    play_end(play);
}
END_TEST

START_TEST(a_user_and_a_crate_that_drop_onto_a_rising_lift_go_up_with_it) {
    play *play = plant_start(", {" BOX(0.7, 3, 0, 1.4, 0.1, 2) "}", DECK_KEYS(LIFT));
    command_move_user(play->world, play->users->id, (double[]){0.7, 3.1, 0}, NULL);
    command_move(play->world, (object_id)CRATE,
                 &(object_placement){.position = {3.5, 2, 1}, .falls = true});
    plant_send(play, DECK, 6);
    play_walk(play, play->users, 4, 0, 0.5F);
    plant_wait(play, 4);
    ck_assert_float_eq(plant_value(play, DECK), 6);
    ck_assert_float_eq_tol(play->users->seen.feet.y, 6.1F, 1e-3F);
    ASSERT_BETWEEN(props_position(play, CRATE).y, 6.1, 6.25, 0);
    play_end(play);
}
END_TEST

START_TEST(a_beam_scrapes_a_crate_off_a_wagon) {
    play *play = plant_start(", {" BOX(3, 0.6, -5, 5, 0.2, 0.2) "}", DECK_KEYS(WAGON));
    plant_send(play, DECK, 15);
    plant_wait(play, 6);
    ck_assert_float_eq(plant_value(play, DECK), 15);
    ck_assert(world_at_rest(play->world));
    play_end(play);
}
END_TEST

START_TEST(a_bridge_that_tilts_lets_its_rider_and_its_load_slide_off) {
    play *play = start_aboard(
        "", DECK_KEYS("'anchor': [-1.5, 0, 0], 'axis': [0, 0, 1], 'max': 70, 'speed': 15"));
    plant_send(play, DECK, 2);
    plant_wait(play, 7);
    ck_assert_float_gt(plant_value(play, DECK), 0.85F);
    ck_assert_float_lt(play->users->seen.feet.y, 0.5F);
    ck_assert_float_lt(props_position(play, CRATE).y, 1);
    play_end(play);
}
END_TEST

START_TEST(two_users_hold_a_load_up_on_a_lift) {
    play *play = start_aboard("", "'objects': [{'name': 'deck', " BOX(
                                      3, 0, 0, 3, 0.1, 3) ", 'joint': {" LIFT "}},"
                                                          "{'name': 'crate', 'mass': 40, " BOX(
                                                              3.3, 0.1, -0.5, 0.8, 0.9, 0.2) "}]");
    play_walk(play, play_join(play), 3, 0, 1.1F);
    for (int i = 0; i < 2; i++)
        ck_assert_uint_eq(plant_grab(play, &play->users[i], HAND_RIGHT,
                                     (vec3){3 + 0.6F * (float)i, 1.02F, -0.5F}),
                          CRATE);
    for (int i = 0; i < 2; i++)
        play->users[i].hands[HAND_RIGHT].wrist.position.y += 0.1F;
    plant_wait(play, 1);
    vec3 held = on_deck(play, props_position(play, CRATE));
    ck_assert_float_gt(held.y, 0.18F);
    for (int i = 0; i < 2; i++)
        play->users[i].own_joints = true;
    plant_send(play, DECK, 6);
    for (int i = 0; i < 200; i++) {
        plant_step(play);
        ASSERT_NEAR(on_deck(play, props_position(play, CRATE)), held.x, held.y, held.z, 0.001F);
    }
    ck_assert_float_eq(plant_value(play, DECK), 6);
    play_end(play);
}
END_TEST

START_TEST(a_thing_on_an_open_palm_rides_along) {
    play *play = start_aboard(
        "", "'objects': [{'name': 'deck', " BOX(
                3, 0, 0, 3, 0.1, 3) ", 'joint': {" WAGON "}},"
                                    "{'name': 'crate', " BOX(9, 0, 0, 0.06, 0.04, 0.06) "}]");
    play->users->hands[HAND_RIGHT] = (test_hand){
        .tracked = true, .wrist = {{3.3F, 1.1F, -0.3F}, quat_about((vec3){0, 0, 1}, VEC_PI)}};
    plant_wait(play, 0.2F);
    command_move(play->world, (object_id)CRATE,
                 &(object_placement){.position = {3.3, 1.17, -0.39}, .falls = true});
    plant_wait(play, 2);
    vec3 lying = on_deck(play, props_position(play, CRATE));
    ck_assert_float_gt(lying.y, 1);
    play->users->own_joints = true;
    plant_send(play, DECK, 10);
    plant_wait(play, 3);
    ck_assert_float_eq(plant_value(play, DECK), 10);
    ASSERT_NEAR(on_deck(play, props_position(play, CRATE)), lying.x, lying.y, lying.z, 0.003F);
    play_end(play);
}
END_TEST

TEST_CASE(drives, a_button_is_pressed_by_a_finger_and_comes_back,
          a_lever_returns_when_let_go_though_the_hand_stays_there,
          a_door_closer_waits_for_whoever_is_in_the_doorway,
          a_powered_joint_travels_at_its_speed_and_hands_do_not_move_it,
          a_lift_runs_only_while_what_it_requires_holds,
          a_user_and_a_crate_ride_lifts_wagons_and_turntables,
          a_rider_walks_teleports_and_steps_off_a_moving_wagon,
          a_rider_takes_a_thing_and_drops_it_as_on_firm_ground,
          a_deck_that_is_flush_with_the_floor_takes_up_its_rider_and_sets_them_down,
          a_lift_stops_before_it_crushes_its_rider_or_whoever_is_under_it,
          a_ram_pushes_crates_along_until_they_meet_a_wall,
          a_joint_stops_at_the_scene_only_if_it_is_made_to,
          a_command_takes_whoever_is_on_a_lift_that_has_no_power_along_at_once,
          a_user_steps_onto_a_passing_wagon_and_is_held_in_by_its_rail,
          a_user_and_a_crate_that_drop_onto_a_rising_lift_go_up_with_it,
          a_beam_scrapes_a_crate_off_a_wagon,
          a_bridge_that_tilts_lets_its_rider_and_its_load_slide_off,
          two_users_hold_a_load_up_on_a_lift, a_thing_on_an_open_palm_rides_along)
