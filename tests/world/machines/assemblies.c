// Parts that belong to other objects: they move as one, come off in order and go back on.
#include "tests/world/machines/plant.h"

enum { PUMP = 1, COVER, LATCH, SEAL };

// The cover lies on the seal, which lies on the pump.
#define PUMP_KEYS                                                                                  \
    "'objects': [{'name': 'pump', 'mass': 8, " BOX(                                                \
        0, 0.9, -0.6, 0.3, 0.15,                                                                   \
        0.3) "},"                                                                                  \
             "{'name': 'cover', 'parent': 'pump', 'mass': 1, " BOX(                                \
                 0, 1.06, -0.6, 0.16, 0.02,                                                        \
                 0.16) ","                                                                         \
                       " 'requires': [{'object': 'latch', 'at': 'open'}]},"                        \
                       "{'name': 'latch', 'parent': 'pump', " BOX(                                 \
                           0.13, 1.05, -0.72, 0.03, 0.03,                                          \
                           0.03) ","                                                               \
                                 " 'joint': {'labels': {'min': 'shut', 'max': 'open'}}},"          \
                                 "{'name': 'seal', 'parent': 'pump', " BOX(                        \
                                     0, 1.05, -0.6, 0.1, 0.01,                                     \
                                     0.1) ","                                                      \
                                          " 'requires': [{'socket': 'cover', 'not': true}]}]"

#define OVER_COVER ((vec3){0, 1.1F, -0.6F})

static test_hand *right_of(play *play) {
    return &play->users->hands[HAND_RIGHT];
}

static void assert_on_pump(const play *play, uint32_t part, float height) {
    vec3 local = pose_unapply(play_object(play, PUMP).pose, props_position(play, part));
    ASSERT_NEAR(local, 0, height, 0, 1e-4F);
    ck_assert_uint_eq(play_object(play, part).carrier, PUMP);
}

static void take_cover_off(play *play) {
    plant_send(play, LATCH, 2);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, OVER_COVER), COVER);
    plant_move(play, right_of(play), (vec3){0, 0.2F, 0}, 0.4F);
}

START_TEST(a_hand_on_a_fastened_part_takes_the_whole_and_it_falls_as_one) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    ck_assert(play_object(play, COVER).fastened && play_object(play, COVER).socket);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, OVER_COVER), PUMP);
    plant_move(play, right_of(play), (vec3){0.3F, 0.3F, 0}, 0.6F);
    ASSERT_NEAR(props_position(play, PUMP), 0.3F, 1.2F, -0.6F, 0.04F);
    assert_on_pump(play, COVER, 0.16F);
    plant_let_go(play, right_of(play));
    plant_wait(play, 2);
    ck_assert(world_at_rest(play->world));
    ck_assert_float_eq_tol(props_position(play, PUMP).y, 0.9F, 0.003F);
    assert_on_pump(play, COVER, 0.16F);
    ck_assert_int_eq(play_count(play, EVENT_UNSOCKET, REASON_NONE), 0);
    play_end(play);
}
END_TEST

START_TEST(bare_fingers_on_a_fastened_part_carry_the_whole) {
    play *play =
        plant_start(BENCH, "'objects': [{'name': 'base', " BOX(
                               0, 0.9, -0.5, 0.1, 0.02,
                               0.1) "},"
                                    "{'name': 'post', 'parent': 'base', 'locked': true, " BOX(
                                        0, 0.92, -0.5, 0.05, 0.25, 0.05) "}]");
    right_of(play)->noise = 0.001F;
    story_take(play, play->users, HAND_RIGHT, (vec3){0, 1.06F, -0.5F}, 1);
    plant_move(play, right_of(play), (vec3){0.2F, 0.3F, 0}, 0.8F);
    plant_wait(play, 0.5F);
    ASSERT_NEAR(props_position(play, 1), 0.2F, 1.2F, -0.5F, 0.04F);
    play_reach(play, right_of(play), right_of(play)->wrist.position, 0, 0.3F);
    ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, 0);
    play_end(play);
}
END_TEST

START_TEST(a_part_collides_for_the_whole) {
    play *play = plant_start(BENCH ", {" BOX(0.5, 1.058, -0.6, 0.4, 0.2, 0.6) "}", PUMP_KEYS);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){-0.17F, 0.98F, -0.55F}),
                      PUMP);
    plant_move(play, right_of(play), (vec3){0.3F, 0, 0}, 1);
    // The pump itself would fit under the shelf, but its latch does not.
    ck_assert_float_lt(props_position(play, LATCH).x, 0.3F);
    ck_assert_float_gt(props_position(play, LATCH).x, 0.27F);
    play_end(play);
}
END_TEST

START_TEST(it_comes_apart_in_order_and_goes_back_together) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    test_hand *right = right_of(play);
    take_cover_off(play);
    ck_assert_uint_eq(play_object(play, COVER).carrier, 0);
    ck_assert(!play_object(play, SEAL).fastened);
    ASSERT_NEAR(props_position(play, PUMP), 0, 0.9F, -0.6F, 0.002F);
    plant_move(play, right, (vec3){-0.45F, 0, 0}, 0.5F);
    plant_move(play, right, (vec3){0, -0.33F, 0}, 0.5F);
    plant_let_go(play, right);
    plant_send(play, LATCH, 0);
    plant_wait(play, 1);
    ck_assert(!play_object(play, COVER).fastened);

    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0, 1.08F, -0.6F}), SEAL);
    plant_move(play, right, (vec3){0, 0.15F, 0}, 0.4F);
    ck_assert_float_gt(props_position(play, SEAL).y, 1.15F);
    plant_swing(play, right, props_position(play, SEAL), (vec3){0, 1, 0}, 0.4F, 0.2F);
    plant_move(play, right, vec_sub((vec3){0.02F, 1.09F, -0.6F}, props_position(play, SEAL)), 0.4F);
    plant_let_go(play, right);
    assert_on_pump(play, SEAL, 0.15F);
    ck_assert_float_lt(
        turn_between(play_object(play, SEAL).pose.rotation, play_object(play, PUMP).pose.rotation),
        1e-4F);
    ck_assert_int_eq(play_count(play, EVENT_UNSOCKET, REASON_NONE), 2);
    ck_assert_int_eq(play_count(play, EVENT_SOCKET, REASON_NONE), 1);
    play_end(play);
}
END_TEST

START_TEST(a_part_is_guided_over_the_last_centimetres_with_no_jump) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    test_hand *right = right_of(play);
    take_cover_off(play);
    plant_swing(play, right, props_position(play, COVER), (vec3){0, 1, 0}, 0.3F, 0.2F);
    vec3 way = vec_sub((vec3){0.008F, 1.068F, -0.6F}, props_position(play, COVER));
    for (int i = 0; i < 100; i++) {
        vec3 before = props_position(play, COVER);
        plant_move(play, right, vec_scale(way, 0.01F), 0);
        ck_assert_float_lt(vec_distance(before, props_position(play, COVER)), 0.008F);
    }
    ck_assert_uint_ne(play_object(play, COVER).holder, 0);
    ASSERT_NEAR(props_position(play, COVER), 0, 1.06F, -0.6F, 0.003F);
    ck_assert_float_lt(turn_between(play_object(play, COVER).pose.rotation, QUAT_IDENTITY), 0.02F);
    play_end(play);
}
END_TEST

START_TEST(a_part_does_not_snap_through_its_neighbour) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    object_placement over = {.position = {0, 1.095, -0.6}};
    ck_assert_int_eq(command_move(play->world, (object_id)SEAL, &over), COMMAND_DONE);
    ck_assert_uint_eq(play_object(play, SEAL).socket, 0);
    ck_assert_int_eq(command_remove(play->world, (object_id)COVER), COMMAND_DONE);
    ck_assert_int_eq(command_move(play->world, (object_id)SEAL, &over), COMMAND_DONE);
    assert_on_pump(play, SEAL, 0.15F);
    play_end(play);
}
END_TEST

START_TEST(a_part_seats_by_its_mating_point) {
    play *play = plant_start(
        BENCH, "'objects': [{'name': 'plug', " BOX(
                   0.4, 0.9, -0.6, 0.04, 0.3,
                   0.04) ","
                         " 'mate': {'position': [0, 0.3, 0], 'rotation': [0, 0, 1, 0]}}],"
                         "'sockets': [{'position': [0, 1.2, -0.6], 'rotation': [0, 0, 0, 1], "
                         "'angle': 40}]");
    command_move(play->world, 1, &(object_placement){.position = {0, 0.92, -0.6}});
    ck_assert_uint_eq(play_object(play, 1).socket, 0);
    command_move(play->world, 1, &(object_placement){{0.03, 1.52, -0.6}, {0, 0.1, 1, 0}, false});
    ck_assert_uint_eq(play_object(play, 1).socket, 1);
    ASSERT_NEAR(props_position(play, 1), 0, 1.5F, -0.6F, 1e-4F);
    play_end(play);
}
END_TEST

START_TEST(a_tag_on_a_wheel_turns_with_it_and_holds_it) {
    enum { WHEEL = 1, TAG };
    play *play = plant_start(
        BENCH, "'objects': [{'name': 'wheel', " BOX(
                   0, 1, -0.6, 0.4, 0.02,
                   0.04) ", 'joint': {'max': 720},"
                         " 'requires': [{'socket': 'hasp', 'not': true}]},"
                         "{'name': 'tag', " BOX(
                             0.6, 0.9, -0.6, 0.04, 0.06,
                             0.01) "}],"
                                   "'sockets': [{'name': 'hasp', 'parent': 'wheel', 'position': "
                                   "[0.15, 1.03, -0.6]}],"
                                   "'zones': [{'name': 'rim', 'parent': 'wheel', 'position': "
                                   "[0.15, 1.05, -0.6], 'size': [0.1, 0.1, 0.1]}]");
    plant_send(play, WHEEL, VEC_PI / 2);
    command_move(play->world, (object_id)TAG, &(object_placement){.position = {0, 1.06, -0.75}});
    plant_step(play);
    ASSERT_NEAR(props_position(play, TAG), 0, 1.03F, -0.75F, 1e-4F);
    zone_marks zones = world_object_zones(play->world, (object_slot)TAG);
    ck_assert(zone_marked(&zones, 1));
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0, 1.04F, -0.45F}), 0);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_FASTENED), 1);
    plant_send(play, WHEEL, 0);
    ASSERT_NEAR(props_position(play, TAG), 0.15F, 1.03F, -0.6F, 1e-4F);
    ck_assert_int_eq(play_count(play, EVENT_LEAVE, REASON_NONE), 0);
    play_end(play);
}
END_TEST

START_TEST(a_lever_on_a_door_turns_by_itself_and_goes_with_the_door) {
    enum { DOOR = 1, LEVER };
    play *play = plant_start(
        "",
        "'objects': [{'name': 'door', " BOX(
            0, 0.02, -0.7, 0.9, 2,
            0.04) ","
                  " 'joint': {'anchor': [-0.45, 0, 0]}, 'requires': [{'object': 'lever', 'at': "
                  "'max'}]},"
                  "{'name': 'lever', 'parent': 'door', " BOX(
                      0.3, 1.1, -0.62, 0.16, 0.02,
                      0.02) ","
                            " 'joint': {'anchor': [0.08, 0, 0], 'axis': [0, 0, 1], 'max': 45}}]");
    test_hand *right = right_of(play);
    ck_assert(play_object(play, DOOR).fastened);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.25F, 1.11F, -0.59F}),
                      LEVER);
    plant_swing(play, right, (vec3){0.38F, 1.1F, -0.6F}, (vec3){0, 0, 1}, 0.9F, 0.5F);
    ck_assert_float_eq_tol(plant_value(play, LEVER), VEC_PI / 4, 0.01F);
    ck_assert(!play_object(play, DOOR).fastened);
    // The same hand, still on the lever, pushes the door open.
    plant_swing(play, right, (vec3){-0.45F, 0, -0.7F}, (vec3){0, 1, 0}, 0.6F, 1);
    ck_assert_float_eq_tol(plant_value(play, DOOR), 0.6F, 0.06F);
    ck_assert_uint_eq(play->users->seen.hands[HAND_RIGHT].holding, LEVER);
    vec3 local = pose_unapply(play_object(play, DOOR).pose,
                              pose_apply(play_object(play, LEVER).pose, (vec3){0.08F, 0, 0}));
    ASSERT_NEAR(local, 0.38F, 1.08F, 0.08F, 1e-4F);
    play_end(play);
}
END_TEST

#define CRANE_KEYS                                                                                 \
    "'objects': [{'name': 'bridge', " BOX(                                                         \
        4, 4, 0, 6, 0.2,                                                                           \
        0.2) ","                                                                                   \
             " 'joint': {'type': 'slider', 'axis': [0, 0, 1], 'max': 5, 'speed': 1}},"             \
             "{'name': 'trolley', 'parent': 'bridge', " BOX(                                       \
                 3, 3.8, 0, 0.3, 0.2,                                                              \
                 0.3) ","                                                                          \
                      " 'joint': {'type': 'slider', 'axis': [1, 0, 0], 'max': 3, 'speed': 1}},"    \
                      "{'name': 'hook', 'parent': 'trolley', " BOX(                                \
                          3, 2.5, 0, 0.1, 0.2,                                                     \
                          0.1) ","                                                                 \
                               " 'joint': {'type': 'slider', 'axis': [0, -1, 0], 'max': 3, "       \
                               "'speed': 1}},"                                                     \
                               "{'name': 'load', 'parent': 'hook', 'mass': 300, " BOX(             \
                                   3, 2, 0, 0.5, 0.5, 0.5) "}]"

START_TEST(a_crane_carries_its_load_four_deep_and_sets_it_down_on_the_floor) {
    enum { BRIDGE = 1, TROLLEY, HOOK, LOAD };
    play *play = plant_start("", CRANE_KEYS);
    plant_send(play, BRIDGE, 2);
    plant_send(play, TROLLEY, 1.5);
    plant_send(play, HOOK, 3);
    plant_wait(play, 3.5F);
    ASSERT_NEAR(props_position(play, LOAD), 4.5F, 0, 2, 0.003F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    ck_assert_int_eq(command_turn(play->world, (object_id)HOOK, 3), COMMAND_BLOCKED);
    plant_send(play, HOOK, 0);
    plant_wait(play, 2.5F);
    ASSERT_NEAR(props_position(play, LOAD), 4.5F, 2, 2, 1e-4F);
    play_end(play);
}
END_TEST

START_TEST(a_hand_on_a_hook_draws_the_trolley_and_the_bridge_along) {
    play *play = plant_start(
        "",
        "'objects': [{'name': 'bridge', " BOX(
            0, 3, -0.6, 4, 0.2,
            0.2) ","
                 " 'joint': {'type': 'slider', 'axis': [0, 0, -1], 'max': 0.2}},"
                 "{'name': 'trolley', 'parent': 'bridge', " BOX(
                     0, 2.8, -0.6, 0.3, 0.2,
                     0.3) ","
                          " 'joint': {'type': 'slider', 'axis': [1, 0, 0], 'max': 1}},"
                          "{'name': 'hook', 'parent': 'trolley', " BOX(
                              0, 1.4, -0.6, 0.05, 0.1,
                              0.05) ","
                                    " 'joint': {'type': 'slider', 'axis': [0, -1, 0], 'max': 1}}]");
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, (vec3){0.04F, 1.45F, -0.6F}), 3);
    plant_move(play, right_of(play), (vec3){0.5F, -0.3F, -0.25F}, 1);
    ASSERT_NEAR(props_position(play, 3), 0.5F, 1.1F, -0.8F, 0.015F);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
    play_end(play);
}
END_TEST

START_TEST(a_copy_has_parts_and_sockets_of_its_own_and_all_of_it_is_saved) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    play->objects_come_and_go = true;
    object_id copy;
    ck_assert_int_eq(command_spawn(play->world, "pump", "spare",
                                   &(object_placement){.position = {0.5, 0.9, -0.6}}, &copy),
                     COMMAND_DONE);
    plant_step(play);
    ck_assert_int_eq(play_count(play, EVENT_ADDED, REASON_NONE), 4);
    ck_assert_str_eq(world_view_info(play->world, 4 + COVER).name, "spare/cover");
    plant_send(play, copy + LATCH - PUMP, 2);
    ck_assert(!play_object(play, 4 + COVER).fastened && play_object(play, COVER).fastened);
    command_remove(play->world, copy + COVER - PUMP);
    command_move(play->world, (object_id)COVER, &(object_placement){.position = {0.5, 1.08, -0.6}});
    plant_step(play);
    ck_assert_uint_eq(play_object(play, COVER).carrier, copy);

    plant_restart(play);
    plant_step(play);
    ck_assert_uint_eq(play_object(play, COVER).carrier, copy);
    ASSERT_NEAR(props_position(play, COVER), 0.5F, 1.06F, -0.6F, 1e-4F);
    object_slot latch = world_object_slot(play->world, copy + LATCH - PUMP);
    ck_assert_uint_eq(play_object(play, latch).carrier, copy);
    ck_assert_float_eq_tol(plant_value(play, latch), VEC_PI / 2, 1e-5F);
    ck_assert(!play_object(play, SEAL).fastened);

    command_reset(play->world, false);
    plant_step(play);
    assert_on_pump(play, COVER, 0.16F);
    ck_assert(play_object(play, SEAL).fastened && !world_object_slot(play->world, copy));
    play_end(play);
}
END_TEST

START_TEST(one_user_works_on_what_another_holds_up) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    test_user *second = play_join(play);
    test_hand *working = &second->hands[HAND_RIGHT];
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_LEFT, (vec3){-0.17F, 0.98F, -0.55F}),
                      PUMP);
    ck_assert_uint_eq(plant_grab(play, second, HAND_RIGHT, (vec3){0.13F, 1.1F, -0.72F}), LATCH);
    for (int i = 0; i < 30; i++) {
        working->wrist.position.y += 0.005F;
        plant_move(play, &play->users->hands[HAND_LEFT], (vec3){0, 0.005F, 0}, 0);
    }
    plant_swing(play, working, props_position(play, LATCH), (vec3){0, 1, 0}, 1.7F, 0.5F);
    plant_let_go(play, working);
    ck_assert_uint_eq(
        plant_grab(play, second, HAND_RIGHT, vec_raise(props_position(play, COVER), 0.04F)), COVER);
    plant_move(play, working, (vec3){0, 0.2F, 0}, 0.4F);
    ck_assert_float_gt(props_position(play, COVER).y - props_position(play, PUMP).y, 0.3F);
    ck_assert_uint_eq(play_object(play, PUMP).holder, play->users->id);
    plant_move(play, working, (vec3){0, -0.19F, 0}, 0.4F);
    plant_let_go(play, working);
    assert_on_pump(play, COVER, 0.16F);
    play_end(play);
}
END_TEST

START_TEST(a_heavy_part_tips_the_whole_over) {
    for (int run = 0; run < 2; run++) {
        play *play =
            plant_start("", run ? "'objects': [{'name': 'stand', 'mass': 1, " BOX(
                                      2, 0, 0, 0.2, 0.5,
                                      0.2) "},"
                                           "{'name': 'motor', 'parent': 'stand', 'mass': 9, " BOX(
                                               2.25, 0.4, 0, 0.3, 0.1, 0.1) "}]"
                                : "'objects': [{'name': 'stand', 'mass': 9, " BOX(
                                      2, 0, 0, 0.2, 0.5,
                                      0.2) "},"
                                           "{'name': 'motor', 'parent': 'stand', 'mass': 1, " BOX(
                                               2.25, 0.4, 0, 0.3, 0.1, 0.1) "}]");
        command_move(play->world, 1, &(object_placement){.position = {2, 0.01, 0}, .falls = true});
        plant_wait(play, 4);
        ASSERT_BETWEEN(props_upright(play, 1), run ? -1 : 0.999, run ? 0.9 : 1.001, run);
        play_end(play);
    }
}
END_TEST

START_TEST(an_assembly_comes_along_on_a_teleport_and_returns_whole_when_it_is_lost) {
    play *play = plant_start(BENCH, PUMP_KEYS);
    ck_assert_uint_eq(plant_grab(play, play->users, HAND_RIGHT, OVER_COVER), PUMP);
    plant_move(play, right_of(play), (vec3){0, 0.2F, 0.1F}, 0.4F);
    user_input *input = &play->users->input;
    input->has_teleport = true;
    input->teleport[2] = 6;
    play_step(play);
    right_of(play)->wrist.position.z += 6;
    plant_wait(play, 0.3F);
    ASSERT_NEAR(props_position(play, PUMP), 0, 1.1F, 5.5F, 0.05F);
    command_move(play->world, 1, &(object_placement){.position = {100, 0, 0}, .falls = true});
    play->objects_come_and_go = true;
    play_wait(play, 3);
    ASSERT_NEAR(props_position(play, PUMP), 0, 0.9F, -0.6F, 1e-4F);
    assert_on_pump(play, COVER, 0.16F);
    play_end(play);
}
END_TEST

START_TEST(a_pump_that_was_put_in_the_air_stays_there_while_it_is_stripped) {
    play *play = plant_start("", PUMP_KEYS);
    take_cover_off(play);
    plant_move(play, right_of(play), (vec3){0, -0.21F, 0}, 0.5F);
    plant_let_go(play, right_of(play));
    plant_wait(play, 1);
    ASSERT_NEAR(props_position(play, PUMP), 0, 0.9F, -0.6F, 1e-6F);
    assert_on_pump(play, COVER, 0.16F);
    play_end(play);
}
END_TEST

TEST_CASE(assemblies, a_hand_on_a_fastened_part_takes_the_whole_and_it_falls_as_one,
          bare_fingers_on_a_fastened_part_carry_the_whole, a_part_collides_for_the_whole,
          it_comes_apart_in_order_and_goes_back_together,
          a_part_is_guided_over_the_last_centimetres_with_no_jump,
          a_part_does_not_snap_through_its_neighbour, a_part_seats_by_its_mating_point,
          a_tag_on_a_wheel_turns_with_it_and_holds_it,
          a_lever_on_a_door_turns_by_itself_and_goes_with_the_door,
          a_crane_carries_its_load_four_deep_and_sets_it_down_on_the_floor,
          a_hand_on_a_hook_draws_the_trolley_and_the_bridge_along,
          a_copy_has_parts_and_sockets_of_its_own_and_all_of_it_is_saved,
          one_user_works_on_what_another_holds_up, a_heavy_part_tips_the_whole_over,
          an_assembly_comes_along_on_a_teleport_and_returns_whole_when_it_is_lost,
          a_pump_that_was_put_in_the_air_stays_there_while_it_is_stripped)
