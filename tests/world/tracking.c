// What tracking does besides following the user: it recentres, jumps, and may have no floor.
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "tests/world/fixtures/stories.h"
#include "world/commands.h"

#define UPWARD ((vec3){0, 1, 0})
#define IN_HAND ((vec3){0.2F, 1.2F, -0.45F})

static quat looking(float heading, float pitch) {
    return quat_mul(quat_about(UPWARD, heading), quat_about((vec3){1, 0, 0}, pitch));
}

static void assert_faces(const test_user *user, float heading) {
    vec3 ahead = vec_level(quat_rotate(user->seen.head.rotation, (vec3){0, 0, -1}));
    ck_assert_float_lt(vec_distance(vec_unit(ahead, ahead), story_heading(heading)), 1e-3F);
}

// A user who holds a box with a controller, and from here on reports it in tracking space.
static play *start_holding(void) {
    scene_builder builder = story_table();
    props_box(&builder, (vec3){0.2F, TABLE_TOP, -0.45F}, (vec3){0.08F, 0.1F, 0.08F});
    play *play = props_start(builder, 1);
    test_hand *right = props_take(play, 1, (vec3){0.2F, TABLE_TOP + 0.05F, -0.45F});
    // Carried about for long enough that the grasp has no slack left to take up.
    for (int swing = 3; swing >= 0; swing--)
        play_reach(play, right, vec_raise(IN_HAND, swing % 2 ? 0.4F : 0), 1, 0.3F);
    play_wait(play, 0.2F);
    play->users->own_joints = true;
    return play;
}

// Reports the head and the controller in a space that has moved by `change`.
static void shift_space(test_user *user, pose change) {
    user->input.head = pose_compose(change, user->input.head);
    user->input.hands[HAND_RIGHT].grip = pose_compose(change, user->input.hands[HAND_RIGHT].grip);
}

START_TEST(recentring_after_a_physical_turn_moves_neither_the_view_nor_what_is_held) {
    for (int run = 0; run < 16; run++) {
        float heading = (float)(run - 8) * VEC_PI / 8;
        play *play = start_holding();
        test_user *user = play->users;
        user->input.head.rotation = looking(heading, run % 2 ? -1.2F : 0);
        story_move_head(play, user, (vec3){-0.1F, 1.5F, 0.2F}, 0.3F);
        vec3 eyes = user->seen.head.position;
        vec3 box = props_position(play, 1);
        pose centre = {vec_level(user->input.head.position), quat_about(UPWARD, heading)};
        shift_space(user, pose_relative(centre, POSE_IDENTITY));
        user->input.recenter = true;
        for (int step = 0; step < 20; step++) {
            play_step(play);
            assert_faces(user, heading);
            ck_assert_float_lt(vec_distance(user->seen.head.position, eyes), 1e-4F);
            ck_assert_float_lt(vec_distance(props_position(play, 1), box), 1e-3F);
        }
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_uint_eq(user->rig.epoch, heading != 0);
        play_end(play);
    }
}

START_TEST(what_an_untracked_hand_holds_stays_put_when_the_tracking_space_jumps) {
    for (int run = 0; run < 8; run++) {
        bool announced = run & 1;
        play *play = start_holding();
        test_user *user = play->users;
        vec3 box = props_position(play, 1);
        user->input.hands[HAND_RIGHT].source = HAND_UNTRACKED;
        play_step(play);
        shift_space(user, (pose){vec_scale(story_heading((float)run), 1 + (float)run),
                                 quat_about(UPWARD, announced ? (float)run : 0)});
        user->input.recenter = announced;
        // Of a jump that is not announced, one step's walk is taken to be real.
        float stride = 1e-3F + (announced ? 0 : play->builder.walk.speed * play->dt);
        for (int step = 0; step < 30; step++) {
            user->input.hands[HAND_RIGHT].source = step < 15 ? HAND_UNTRACKED : HAND_CONTROLLER;
            play_step(play);
            ASSERT_BETWEEN(vec_distance(props_position(play, 1), box), 0, stride, run);
        }
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        play_end(play);
    }
}

START_TEST(a_jump_of_the_tracking_space_throws_nothing) {
    for (int run = 0; run < 6; run++) {
        play *play = start_holding();
        test_user *user = play->users;
        vec3 box = props_position(play, 1);
        shift_space(user, (pose){vec_scale(story_heading((float)run), 1), QUAT_IDENTITY});
        play_wait(play, (float)(1 + run) * play->dt);
        user->input.hands[HAND_RIGHT].squeeze = 0;
        play_wait(play, 0.15F);
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 0);
        ASSERT_BETWEEN(vec_level_distance(props_position(play, 1), box), 0, 0.1F, run);
        play_end(play);
    }
}

START_TEST(a_client_that_steers_by_yaw_learns_of_a_recentring_or_makes_up_for_it_itself) {
    enum { REPEATS_YAW, CHANGES_YAW, HAS_NO_EPOCH, KINDS };
    for (int kind = 0; kind < KINDS; kind++) {
        play *play = play_start(builder_with_floor());
        test_user *user = play_join(play);
        user->input.has_yaw = true;
        user->input.has_epoch = kind != HAS_NO_EPOCH;
        user->input.yaw = 0.5F;
        user->input.head.rotation = looking(1, 0);
        play_step(play);
        user->input.head.rotation = QUAT_IDENTITY;
        user->input.recenter = true;
        user->input.yaw = kind == CHANGES_YAW ? 2 : 0.5F;
        play_wait(play, 0.1F);
        assert_faces(user, kind == REPEATS_YAW ? 1.5F : user->input.yaw);
        ck_assert_uint_eq(user->rig.epoch, kind == REPEATS_YAW);
        play_end(play);
    }
}

START_TEST(a_user_who_has_turned_physically_faces_the_way_that_they_are_put) {
    scene_builder builder = builder_with_floor();
    play *play = play_start(builder);
    test_user *user = play_join(play);
    user->input.head.rotation = looking(2, -0.7F);
    play_step(play);
    // Twice with no input between, and then with no yaw.
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){1, 0, 1}, &(double){3}),
                     COMMAND_DONE);
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){2, 0, 1}, &(double){-1}),
                     COMMAND_DONE);
    play_step(play);
    assert_faces(user, -1);
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){3, 0, 1}, NULL),
                     COMMAND_DONE);
    play_step(play);
    assert_faces(user, -1);
    command_reset(play->world, true);
    play_step(play);
    assert_faces(user, 0);

    user->input.head.rotation = looking(-1, 0);
    while (play_count(play, EVENT_RESPAWN, REASON_NONE) == 0)
        play_walk(play, user, 5, 0, play->dt);
    assert_faces(user, 0);
    play_end(play);
}

START_TEST(a_jump_of_the_head_is_no_walk_and_no_fade) {
    for (int run = 0; run < 12; run++) {
        bool after_gap = run & 1;
        play *play = start_holding();
        test_user *user = play->users;
        vec3 box = props_position(play, 1);
        float dt = play->dt;
        vec3 jump = vec_scale(story_heading((float)run), (float[]){0.9F, 2, 40}[run % 3]);
        shift_space(user, (pose){jump, QUAT_IDENTITY});
        play->dt = after_gap ? 0.5F : dt;
        float stride = 1e-3F + (after_gap ? 0 : play->builder.walk.speed * dt);
        for (int step = 0; step < 60; step++) {
            play_step(play);
            play->dt = dt;
            ck_assert_float_le(vec_length(user->seen.feet), stride);
            ck_assert_float_le(vec_distance(props_position(play, 1), box), stride);
            ck_assert_float_eq(user->rig.fade, 0);
        }
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_uint_eq(user->rig.epoch, 1);
        play_end(play);
    }
}

static void assert_eyes_at(const test_user *user, float height) {
    ck_assert_float_eq(user->rig.fade, 0);
    ck_assert_float_eq_tol(user->seen.head.position.y, height, 1e-4F);
    ck_assert_float_eq_tol(user->rig.origin.y + user->input.head.position.y, height, 1e-4F);
    ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-6F);
}

START_TEST(a_tracking_space_with_no_floor_is_given_one_until_it_has_its_own) {
    play *play = play_start(builder_with_floor());
    test_user *user = play->users + play->user_count++;
    *user =
        (test_user){.id = world_join(play->world, (join_options){0}), .input.head = POSE_IDENTITY};
    play_step(play);
    assert_eyes_at(user, 1.6F);
    story_move_head(play, user, (vec3){0, -0.7F, 0}, 0.5F);
    assert_eyes_at(user, 0.9F);
    story_teleport(play, user, (vec3){2, 0, 0}, 0.1F);
    play_walk(play, user, 1, 0, 1);
    ck_assert_float_eq_tol(user->seen.feet.x, 3, 1e-3F);
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){0, 0, 2}, NULL),
                     COMMAND_DONE);
    play_step(play);
    assert_eyes_at(user, 0.9F);

    // Recentring such a space brings its origin to the eyes again.
    user->input.head.position.y = 0;
    user->input.recenter = true;
    play_step(play);
    assert_eyes_at(user, 0.9F);
    story_move_head(play, user, (vec3){0, 0.7F, 0}, 0.5F);
    assert_eyes_at(user, 1.6F);
    story_move_head(play, user, (vec3){0, 1.75F, 0}, play->dt);
    assert_eyes_at(user, 1.75F);
    play_end(play);
}

START_TEST(a_head_that_is_reported_at_zero_for_a_moment_stays_where_it_is) {
    play *play = play_start(builder_with_floor());
    test_user *user = play_join(play);
    for (int step = 0; step < 6; step++) {
        user->input.head.position.y = step < 3 ? 0 : 1.6F;
        play_step(play);
        assert_eyes_at(user, 1.6F);
    }
    play_end(play);
}

START_TEST(a_user_can_lie_down_and_a_floor_that_is_set_too_high_does_not_blind_them) {
    play *play = play_start(builder_with_floor());
    test_user *user = play_join(play);
    story_move_head(play, user, (vec3){0, 0.15F, 0}, 1);
    user->input.recenter = true;
    play_step(play);
    ck_assert_int_eq(command_move_user(play->world, user->id, (double[]){0, 0, 2}, NULL),
                     COMMAND_DONE);
    play_step(play);
    assert_eyes_at(user, 0.15F);
    story_move_head(play, user, (vec3){0, -0.1F, 0}, 0.5F);
    assert_eyes_at(user, 0.11F);
    story_move_head(play, user, (vec3){0, 1.5F, 0}, 1);
    assert_eyes_at(user, 1.5F);
    play_end(play);
}

TEST_CASE(tracking, recentring_after_a_physical_turn_moves_neither_the_view_nor_what_is_held,
          what_an_untracked_hand_holds_stays_put_when_the_tracking_space_jumps,
          a_jump_of_the_tracking_space_throws_nothing,
          a_client_that_steers_by_yaw_learns_of_a_recentring_or_makes_up_for_it_itself,
          a_user_who_has_turned_physically_faces_the_way_that_they_are_put,
          a_jump_of_the_head_is_no_walk_and_no_fade,
          a_tracking_space_with_no_floor_is_given_one_until_it_has_its_own,
          a_head_that_is_reported_at_zero_for_a_moment_stays_where_it_is,
          a_user_can_lie_down_and_a_floor_that_is_set_too_high_does_not_blind_them)
