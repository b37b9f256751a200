// The rig under physical motion: crouching, leaning, walls, tracking noise and turns.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

START_TEST(the_first_input_puts_the_head_over_the_spawn_and_turns_pivot_on_the_head) {
    scene_builder builder = builder_with_floor();
    builder.spawn = (vec3){3, 0, 4};
    play *play = play_start(builder);
    test_user *user = play_join(play);
    user->input.head.position = (vec3){5, 1.7F, -2};
    user->input.recenter = true;
    play_step(play);
    user->input.has_yaw = true;
    user->input.yaw = VEC_PI / 2;
    play_step(play);
    ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){3, 1.7F, 4}), 1e-4F);
    // A quarter turn counter-clockwise makes forward in tracking space -X in the world.
    story_move_head(play, user, (vec3){5, 1.7F, -3}, 1);
    ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){2, 0, 4}), 1e-4F);
    ck_assert_uint_eq(user->rig.epoch, 0);
    play_end(play);
}

static vec3 eyes_at(vec3 way, float distance, float height) {
    return vec_raise(vec_scale(way, distance), height);
}

static void assert_rig_unmoved(const test_user *user) {
    ck_assert_float_eq(vec_length(user->rig.origin), 0);
    ck_assert_uint_eq(user->rig.epoch, 0);
}

START_TEST(a_beam_blocks_a_standing_user_and_lets_a_crouching_one_by) {
    for (int run = 0; run < 3 * PACES; run++) {
        float beam = (float[]){1.4F, 1, 1.6F}[run % 3];
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-5, beam, -1.6F}, (vec3){5, beam + 0.5F, -1});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 3, &user, &speed);
        play_walk(play, user, 0, -speed, 2 / speed);
        ck_assert_float_eq_tol(user->seen.feet.z, -0.815F, 0.02F);
        story_move_head(play, user, (vec3){0, beam - 0.12F, 0}, 0.3F);
        float from = user->seen.feet.z;
        play_walk(play, user, 0, -1, 2);
        ck_assert_float_eq_tol(user->seen.feet.z, from - 2, 0.003F);
        ck_assert_float_eq(user->rig.fade, 0);
        play_end(play);
    }
}

START_TEST(standing_up_under_a_beam_fades_and_never_pushes_through_the_floor) {
    for (int run = 0; run < 2 * PACES; run++) {
        float depth = run % 2 ? 0.5F : 0.001F; // The tracked head ends inside it, or above it.
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-5, 1.4F, -2}, (vec3){5, 1.4F + depth, -1});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 2, &user, &speed);
        story_move_head(play, user, (vec3){0, 1.1F, 0}, 0.2F);
        play_walk(play, user, 0, -1, 1.5F);
        story_move_head(play, user, (vec3){0, 1.8F, 0}, 0.7F / speed);
        play_wait(play, 0.5F);
        ck_assert_float_eq(user->rig.fade, 1);
        ck_assert_float_eq(user->seen.feet.y, 0);
        ck_assert_float_eq(user->rig.origin.y, 0);
        ck_assert_float_eq_tol(user->seen.head.position.y, 1.3F, 0.002F);
        // Still upright, the user walks out from under it and can see again.
        play_walk(play, user, 0, -1, 1.5F);
        ck_assert_float_eq(user->rig.fade, 0);
        ck_assert_float_eq_tol(user->seen.head.position.y, 1.8F, 1e-5F);
        play_end(play);
    }
}

START_TEST(a_user_stands_up_past_a_shelf_that_they_only_just_clear) {
    for (int i = 1; i <= 8; i++) {
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-5, 1, -1}, (vec3){5, 1.03F, -0.2F - 0.0002F * (float)i});
        play *play = play_start(builder);
        test_user *user = play_join(play);
        story_move_head(play, user, (vec3){0, 0.6F, 0}, 0.3F);
        story_move_head(play, user, (vec3){0, 1.9F, 0}, 0.5F);
        ck_assert_float_eq(user->rig.fade, 0);
        play_end(play);
    }
}

START_TEST(leaning_over_a_table_or_a_railing_neither_fades_nor_moves_the_rig) {
    for (int run = 0; run < 4 * PACES; run++) {
        scene_builder builder = builder_empty();
        mesh_box(&builder.statics, (vec3){-5, -0.2F, -0.35F},
                 (vec3){5, 0, 5}); // A drop lies beyond.
        if (run & 1)
            mesh_box(&builder.statics, (vec3){-5, 0.7F, -1.3F}, (vec3){5, 0.74F, -0.3F});
        else
            mesh_box(&builder.statics, (vec3){-5, 1.05F, -0.34F}, (vec3){5, 1.1F, -0.3F});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 4, &user, &speed);
        const vec3 over = {run & 2 ? 0.6F : 0, 1.35F, -0.8F};
        for (int part = 1; part <= 10; part++) {
            story_move_head(play, user, vec_lerp((vec3){0, 1.6F, 0}, over, (float)part / 10),
                            0.1F / min_f(speed, 2));
            ck_assert_float_eq(user->rig.fade, 0);
            assert_rig_unmoved(user);
        }
        ck_assert_float_lt(vec_distance(user->seen.head.position, over), 0.01F);
        ck_assert_float_eq_tol(user->seen.feet.z, -0.1F, 0.003F);
        story_move_head(play, user, (vec3){0, 1.6F, 0}, 0.5F);
        ck_assert_float_lt(vec_length(user->seen.feet), 1e-4F);
        assert_rig_unmoved(user);
        play_end(play);
    }
}

START_TEST(a_head_in_a_wall_fades_stays_on_this_side_and_recovers) {
    for (int run = 0; run < 3 * PACES; run++) {
        vec3 way = story_heading((float)(run % 3) * 0.9F);
        test_user *user;
        float speed;
        play *play = story_at_pace(story_wall(way), run / 3, &user, &speed);
        story_move_head(play, user, eyes_at(way, 0.89F, 1.6F), 1 / speed);
        ck_assert_float_eq(user->rig.fade, 0);
        story_move_head(play, user, eyes_at(way, 0.955F, 1.6F), 0.1F);
        ck_assert_float_eq_tol(user->rig.fade, 0.5F, 0.02F);
        story_move_head(play, user, eyes_at(way, 1.8F, 1.6F), 1 / speed);
        ck_assert_float_eq(user->rig.fade, 1);
        ck_assert_float_eq_tol(vec_dot(user->seen.head.position, way), 0.9F, 0.002F);
        story_move_head(play, user, eyes_at(way, 0.5F, 1.6F), 1.5F / speed);
        ck_assert_float_eq(user->rig.fade, 0);
        ck_assert_float_lt(vec_distance(user->seen.feet, eyes_at(way, 0.5F, 0)), 1e-3F);
        assert_rig_unmoved(user);
        play_end(play);
    }
}

START_TEST(walking_on_through_a_wall_brings_the_rig_back_unseen) {
    for (int run = 0; run < 3 * PACES; run++) {
        vec3 way = story_heading((float)(run % 3) * 0.9F);
        test_user *user;
        float speed;
        play *play = story_at_pace(story_wall(way), run / 3, &user, &speed);
        while (vec_dot(user->input.head.position, way) < 5) {
            rig_view before = user->rig;
            user->input.head.position = vec_mad(user->input.head.position, way, speed * play->dt);
            play_step(play);
            ck_assert_float_lt(vec_dot(user->seen.head.position, way), 0.9001F);
            if (!vec_equal(user->rig.origin, before.origin))
                ck_assert(user->rig.fade == 1 && user->rig.epoch == before.epoch + 1);
        }
        ck_assert_uint_ge(user->rig.epoch, 2);
        story_move_head(play, user, vec_mad(user->input.head.position, way, -1.2F), 1);
        ck_assert_float_eq(user->rig.fade, 0);
        vec3 feet = user->seen.feet;
        user->input.has_epoch =
            true; // Still 0: this client has not heard, so its stick is ignored.
        play_walk(play, user, -way.x, -way.z, 0.5F);
        ck_assert_float_lt(vec_distance(user->seen.feet, feet), 1e-4F);
        user->input.epoch = user->rig.epoch;
        play_walk(play, user, -way.x, -way.z, 0.5F);
        ck_assert_float_eq_tol(vec_distance(user->seen.feet, feet), 0.5F, 0.001F);
        play_end(play);
    }
}

START_TEST(a_minute_of_jitter_against_a_wall_neither_drifts_nor_traps) {
    for (int run = 0; run < 12; run++) {
        bool pushing = run & 1;
        int bearing = run / 4;
        vec3 way = story_heading((float)bearing * 0.7F);
        scene_builder builder = story_wall(way);
        if (run & 2) // In a corner.
            mesh_sheet(&builder.statics, (vec3){way.z * -0.203F, 0, way.x * 0.203F}, way,
                       (vec3){0, 3, 0}, 2);
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, 5 + run % 3, &user, &speed);
        play_walk(play, user, way.x * speed, way.z * speed, 1);
        vec3 origin = user->rig.origin;
        vec3 feet = user->seen.feet;
        float stick = pushing ? speed : 0;
        for (int left = (int)(60 / play->dt); left > 0; left--) {
            user->input.head.position = vec_raise(random_point(&play->random, 0.005F), 1.6F);
            play_walk(play, user, way.x * stick, way.z * stick, play->dt);
            // The stick takes up the slack that the noise leaves, once.
            if (vec_distance(user->rig.origin, origin) > (pushing ? 0.01F : 0) ||
                vec_distance(user->seen.feet, feet) > 0.01F || user->rig.fade > 0)
                ck_abort_msg("run %d drifts by %g m", run, vec_distance(user->rig.origin, origin));
        }
        play_walk(play, user, -way.x, -way.z, 1);
        ck_assert_float_eq_tol(vec_dot(vec_sub(feet, user->seen.feet), way), 1, 0.015F);
        play_end(play);
    }
}

START_TEST(snap_turns_move_neither_head_nor_body_even_while_leaning_against_a_wall) {
    for (int run = 0; run < 3; run++) {
        play *play = play_start(story_wall(story_heading(0)));
        test_user *user = play_join(play);
        story_move_head(play, user, (vec3){1.5F, 1.6F, -0.87F}, 1);
        avatar_view before = user->seen;
        user->input.has_yaw = true;
        for (int turn = 0; turn < 200; turn++) {
            user->input.yaw += (float[]){VEC_PI / 6, -VEC_PI / 4, VEC_PI}[run];
            play_step(play);
            vec3 looking = quat_rotate(user->seen.head.rotation, (vec3){0, 0, -1});
            ck_assert_float_lt(vec_distance(looking, story_heading(user->input.yaw)), 1e-3F);
        }
        ck_assert_float_lt(vec_distance(user->seen.head.position, before.head.position), 1e-3F);
        ck_assert_float_lt(vec_distance(user->seen.feet, before.feet), 1e-3F);
        ck_assert(user->rig.fade == 0 && user->rig.epoch == 0);
        play_end(play);
    }
}

TEST_CASE(rig, a_user_stands_up_past_a_shelf_that_they_only_just_clear,
          the_first_input_puts_the_head_over_the_spawn_and_turns_pivot_on_the_head,
          a_beam_blocks_a_standing_user_and_lets_a_crouching_one_by,
          standing_up_under_a_beam_fades_and_never_pushes_through_the_floor,
          leaning_over_a_table_or_a_railing_neither_fades_nor_moves_the_rig,
          a_head_in_a_wall_fades_stays_on_this_side_and_recovers,
          walking_on_through_a_wall_brings_the_rig_back_unseen,
          a_minute_of_jitter_against_a_wall_neither_drifts_nor_traps,
          snap_turns_move_neither_head_nor_body_even_while_leaning_against_a_wall)
