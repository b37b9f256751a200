// The rig: physical motion, turning, teleports, and the limits on what a client may claim.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/stories.h"

static sketch with_wall_ahead(void) {
    sketch plan = sketch_with_floor();
    mesh_sheet(&plan.statics, (vec3){-9, 0, -1}, (vec3){18, 0, 0}, (vec3){0, 3, 0}, 1);
    return plan;
}

static void move_head(play *game, actor *user, vec3 to, float seconds) {
    for (int left = (int)roundf(seconds / game->dt); left > 0; left--) {
        user->input.head.position = vec_lerp(user->input.head.position, to, 1 / (float)left);
        play_step(game);
    }
}

START_TEST(the_first_input_puts_the_head_over_the_spawn_and_turns_pivot_on_the_head) {
    sketch plan = sketch_with_floor();
    plan.spawn = (vec3){3, 0, 4};
    play *game = play_start(plan);
    actor *user = play_join(game);
    user->input.head.position = (vec3){5, 1.7F, -2};
    user->input.recenter = true;
    play_step(game);
    user->input.has_yaw = true;
    user->input.yaw = VEC_PI / 2;
    play_step(game);
    ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){3, 1.7F, 4}), 1e-4F);
    // A quarter turn counter-clockwise makes forward in tracking space -X in the world.
    move_head(game, user, (vec3){5, 1.7F, -3}, 1);
    ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){2, 0, 4}), 1e-4F);
    ck_assert_uint_eq(user->rig.epoch, 0);
    play_end(game);
}

START_TEST(a_beam_blocks_a_standing_user_and_lets_a_crouching_one_by) {
    sketch plan = sketch_with_floor();
    mesh_box(&plan.statics, (vec3){-5, 1.4F, -1.6F}, (vec3){5, 1.9F, -1});
    play *game = play_start(plan);
    actor *user = play_join(game);
    play_walk(game, user, 0, -1.4F, 2);
    ck_assert_float_eq_tol(user->seen.feet.z, -0.8F, 0.003F);
    move_head(game, user, (vec3){0, 1.2F, 0}, 0.3F);
    play_walk(game, user, 0, -1, 0.5F);
    ck_assert_float_eq_tol(user->seen.feet.z, -1.3F, 0.003F);
    move_head(game, user, (vec3){0, 1.6F, 0}, 0.3F);
    ck_assert_float_eq(user->rig.fade, 1);
    ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-5F);
    ck_assert_float_eq_tol(user->seen.head.position.y, 1.3F, 0.002F);
    play_end(game);
}

START_TEST(leaning_over_a_table_is_free) {
    play *game = play_start(story_table());
    actor *user = play_join(game);
    move_head(game, user, (vec3){0, 1.4F, -0.6F}, 0.5F);
    ck_assert_float_eq(user->rig.fade, 0);
    ck_assert_float_eq_tol(user->seen.feet.z, -0.1F, 0.003F);
    ck_assert_float_lt(vec_distance(user->seen.head.position, user->input.head.position), 1e-5F);
    ck_assert_float_eq(vec_length(vec_level(user->rig.origin)), 0);
    play_end(game);
}

START_TEST(a_head_in_a_wall_fades_and_the_rig_snaps_back_only_past_a_metre) {
    play *game = play_start(with_wall_ahead());
    actor *user = play_join(game);
    move_head(game, user, (vec3){0, 1.6F, -1.5F}, 1);
    ck_assert_float_eq(user->rig.fade, 1);
    ck_assert_float_eq_tol(user->seen.head.position.z, -0.9F, 0.002F);
    ck_assert_float_eq(user->rig.origin.z, 0);
    move_head(game, user, (vec3){0, 1.6F, -0.5F}, 1);
    ck_assert_float_eq(user->rig.fade, 0);
    ck_assert_uint_eq(user->rig.epoch, 0);

    move_head(game, user, (vec3){0, 1.6F, -2}, 1);
    ck_assert_uint_eq(user->rig.epoch, 1);
    user->input.has_epoch = true; // Still 0: this client has not heard, so its stick is ignored.
    play_walk(game, user, 1, 0, 0.5F);
    ck_assert_float_eq_tol(user->seen.feet.x, 0, 1e-4F);
    play_end(game);
}

static void teleport_to(play *game, actor *user, vec3 feet, float pause) {
    user->input.has_teleport = true;
    user->input.teleport[0] = feet.x;
    user->input.teleport[1] = feet.y;
    user->input.teleport[2] = feet.z;
    play_wait(game, pause);
}

START_TEST(a_teleport_needs_range_time_a_floor_room_and_a_clear_line) {
    play *game = play_start(with_wall_ahead());
    actor *user = play_join(game);
    const struct {
        vec3 feet;
        event_reason reason;
    } refused[] = {{{0, 0, 11}, REASON_RANGE},
                   {{0, 3, 3}, REASON_NO_FLOOR},
                   {{2, 0, -0.9F}, REASON_NO_ROOM},
                   {{0, 0, -3}, REASON_BLOCKED}};
    for (int i = 0; i < 4; i++) {
        teleport_to(game, user, refused[i].feet, 0.1F);
        ck_assert_int_eq(play_count(game, EVENT_REFUSED, refused[i].reason), 1);
        ck_assert_float_lt(vec_length(user->seen.feet), 1e-5F);
    }
    teleport_to(game, user, (vec3){4, 0.1F, 5}, 0.2F);
    teleport_to(game, user, (vec3){0, 0, 0}, 0.1F);
    ck_assert_int_eq(play_count(game, EVENT_REFUSED, REASON_TOO_SOON), 1);
    ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){4, 1.6F, 5}), 1e-4F);
    play_end(game);
}

START_TEST(a_teleport_does_not_land_inside_a_box_collider) {
    sketch plan = sketch_with_floor();
    plan.box_from = plan.statics.count;
    mesh_cylinder(&plan.statics, (vec3){-1, 0, -5}, 0.05F, 2.5F, 4, true);
    mesh_box(&plan.statics, (vec3){-1, 2.5F, -5}, (vec3){1, 2.6F, -3});
    play *game = play_start(plan);
    teleport_to(game, play_join(game), (vec3){0, 0, -4}, 0.1F);
    ck_assert_int_eq(play_count(game, EVENT_REFUSED, REASON_BLOCKED), 1);
    play_end(game);
}

START_TEST(whoever_walks_off_the_world_respawns) {
    sketch plan = sketch_empty();
    mesh_box(&plan.statics, (vec3){-1, -1, -1}, (vec3){1, 0, 1});
    play *game = play_start(plan);
    actor *user = play_join(game);
    play_walk(game, user, 2, 0, 1);
    play_wait(game, 2);
    ck_assert_int_eq(play_count(game, EVENT_RESPAWN, REASON_NONE), 1);
    ck_assert_uint_eq(user->rig.epoch, 1);
    ck_assert_float_lt(vec_distance(user->seen.head.position, (vec3){0, 1.6F, 0}), 1e-4F);
    play_end(game);
}

START_TEST(a_box_collider_is_the_trunk_and_not_the_crown) {
    sketch plan = sketch_with_floor();
    plan.box_from = plan.statics.count;
    mesh_cylinder(&plan.statics, (vec3){0, 0, -4}, 0.3F, 3.5F, 4, true);
    mesh_cylinder(&plan.statics, (vec3){0, 3.2F, -4}, 3, 2, 12, true);
    plan.spawn.x = 0.6F;
    play *game = play_start(plan);
    actor *user = play_join(game);
    play_walk(game, user, 0, -2, 2);
    ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){0.6F, 0, -4}), 1e-3F);
    for (int i = 0; i < 60; i++) {
        play_walk(game, user, -1, 0, game->dt);
        ck_assert_float_gt(vec_distance(user->seen.feet, (vec3){0, 0, -4}), 0.41F);
    }
    play_end(game);
}

START_TEST(a_scene_far_from_the_origin_is_as_any_other) {
    sketch plan = with_wall_ahead();
    mesh_box(&plan.statics, (vec3){-9, 2.8F, -9}, (vec3){9, 3, 9});
    plan.offset[0] = 5000.25;
    plan.offset[2] = -4400000.5;
    play *game = play_start(plan);
    actor *user = play_join(game);
    play_walk(game, user, 0.5F, -1.4F, 2);
    ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){1, 0, -0.8F}), 0.003F);
    ck_assert_uint_eq(user->rig.bump, 1U << BUMP_FRONT | 1U << BUMP_UP | 1U << BUMP_DOWN);
    play_end(game);
}

START_TEST(stick_head_and_hand_are_held_to_the_speed_and_reach_of_the_scene) {
    play *game = play_start(sketch_with_floor());
    actor *user = play_join(game);
    user->input.move_z = -1e30F;
    user->hands[HAND_LEFT] = (acted_hand){.tracked = true, .wrist = {{0, 500, 0}, QUAT_IDENTITY}};
    for (int i = 0; i < 60; i++) {
        vec3 before = user->seen.feet;
        user->input.head.position.x += (float)(i % 2) * 100 * game->dt;
        play_step(game);
        ck_assert_float_le(vec_distance(before, user->seen.feet), 5.001F * game->dt);
        ck_assert_float_le(
            vec_distance(user->seen.hands[HAND_LEFT].joints[0], user->seen.head.position), 1.501F);
    }
    play_end(game);
}

START_TEST(inputs_are_paid_for_with_time_and_a_flood_is_refused) {
    play *game = play_start(sketch_with_floor());
    actor *user = play_join(game);
    user->silent = true;
    play_wait(game, 3);
    user_input input = user->input;
    ck_assert_int_eq(world_submit(game->room, user->id, &input), WORLD_OUT_OF_ORDER);
    input.dt = 0.1F;
    int queued = 0;
    for (input.seq++; world_submit(game->room, user->id, &input) == WORLD_QUEUED; input.seq++)
        queued++;
    ck_assert_int_eq(queued,
                     59); // A second of credit, and five waiting; 0.1F is a little over 0.1.
    play_step(game);
    ck_assert_uint_eq(user->rig.seq, 1 + 10);
    play_wait(game, 2);
    ck_assert_uint_eq(user->rig.seq, 1 + 30);
    play_end(game);
}

START_TEST(a_spawn_is_found_indoors_and_one_in_a_wall_is_moved_out) {
    for (int given = 0; given < 2; given++) {
        sketch plan = sketch_empty();
        mesh_box(&plan.statics, (vec3){-4, -0.2F, -3}, (vec3){4, 0, 3});
        mesh_box(&plan.statics, (vec3){-5, 2.8F, -4}, (vec3){5, 3, 4});
        for (int side = -1; side <= 1; side += 2) {
            mesh_sheet(&plan.statics, (vec3){4.0F * (float)side, 0, -3}, (vec3){0, 0, 6},
                       (vec3){0, 2.8F, 0}, 1);
            mesh_sheet(&plan.statics, (vec3){-4, 0, 3.0F * (float)side}, (vec3){8, 0, 0},
                       (vec3){0, 2.8F, 0}, 1);
        }
        plan.spawn = (vec3){3.95F, 0, 0};
        plan.no_spawn = !given;
        play *game = play_start(plan);
        actor *user = play_join(game);
        ck_assert(user->rig.grounded);
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        ck_assert_float_lt(fabsf(user->seen.feet.x), given ? 3.8F : 1);
        ck_assert_uint_eq(game->loaded->description.warning_count, given);
        play_end(game);
    }
}

TEST_CASE(rig, a_teleport_does_not_land_inside_a_box_collider,
          the_first_input_puts_the_head_over_the_spawn_and_turns_pivot_on_the_head,
          a_beam_blocks_a_standing_user_and_lets_a_crouching_one_by, leaning_over_a_table_is_free,
          a_head_in_a_wall_fades_and_the_rig_snaps_back_only_past_a_metre,
          a_teleport_needs_range_time_a_floor_room_and_a_clear_line,
          whoever_walks_off_the_world_respawns, a_box_collider_is_the_trunk_and_not_the_crown,
          a_scene_far_from_the_origin_is_as_any_other,
          stick_head_and_hand_are_held_to_the_speed_and_reach_of_the_scene,
          inputs_are_paid_for_with_time_and_a_flood_is_refused,
          a_spawn_is_found_indoors_and_one_in_a_wall_is_moved_out)
