// Climbing by the stick, which is also how a desktop does it.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/ladders.h"
#include "world/commands.h"
#include "world/migration.h"

// Holds the stick until the user stands at this height. They never fall or jump on the way.
static void go_until_standing(play *play, test_user *user, vec3 stick, float height, int run) {
    user->input.move_x = stick.x;
    user->input.move_z = stick.z;
    bool climbed = false;
    for (float time = 0; !climbed || user->rig.climbing || !user->rig.grounded; time += play->dt) {
        vec3 from = user->seen.feet;
        play_step(play);
        vec3 at = user->seen.feet;
        climbed |= user->rig.climbing;
        float speed = user->rig.climbing && climbed ? fabsf(at.y - from.y) / play->dt : 0;
        ck_assert_msg(time < 20 && (speed < 1.51F || fabsf(at.y - from.y) < 0.36F) &&
                          (user->rig.climbing || user->rig.grounded),
                      "run %d is at %.2f %.2f %.2f after %.2f s", run, at.x, at.y, at.z, time);
    }
    vec3 at = user->seen.feet;
    ck_assert_msg(fabsf(at.y - height) < 1e-3F, "run %d ends at %.2f %.2f %.2f", run, at.x, at.y,
                  at.z);
}

static void put(play *play, test_user *user, vec3 feet) {
    ck_assert_int_eq(
        command_move_user(play->world, user->id, (double[]){feet.x, feet.y, feet.z}, NULL),
        COMMAND_DONE);
    play_step(play);
}

START_TEST(every_kind_is_climbed_over_the_top_and_down_again_at_any_pace) {
    enum { PACES = 6 };
    static const float STEPS[PACES] = {1.0F / 60, 1.0F / 90,  1.0F / 30,
                                       0.1F,      1.0F / 240, 1.0F / 72};
    static const float SPEEDS[PACES] = {1.8F, 4, 0.6F, 1.5F, 2, 1};
    static const float ASIDE[PACES] = {0, 0.08F, -0.1F, 0.03F, -0.05F, 0.1F};
    static const float SLANTS[PACES] = {0, 0, 0.2F, 0, -0.35F, -0.1F};
    for (int run = 0; run < LADDER_KINDS * PACES; run++) {
        ladder_kind kind = (ladder_kind)(run / PACES);
        int pace = run % PACES;
        vec3 up = vec_scale(vec_unit((vec3){SLANTS[pace], 0, -1}, (vec3){0}), SPEEDS[pace]);
        scene_builder builder = ladder_scene(kind);
        builder.spawn.x = ASIDE[pace] - 0.8F * SLANTS[pace];
        play *play = play_start(builder);
        play->dt = STEPS[pace];
        test_user *user = play_join(play);
        go_until_standing(play, user, up, LADDER_TOP, run);
        play_wait(play, 0.5F);
        ck_assert_msg(stands_at(user, LADDER_TOP), "run %d does not stay up", run);

        // Out of a hatch, the way back down is toward the ladder.
        bool hatch = kind == LADDER_HATCH;
        float edge = kind == LADDER_LEANING ? -2.1F : LADDER_Z;
        vec3 down = vec_scale(up, hatch ? 1 : -1);
        play_walk(play, user, 0, 0, 0.1F);
        put(play, user,
            (vec3){ASIDE[pace] + (hatch ? -0.6F : 0.8F) * SLANTS[pace], LADDER_TOP,
                   hatch ? 0.1F : edge - 0.8F});
        go_until_standing(play, user, down, 0, run);
        play_wait(play, 1);
        ck_assert_msg(stands_at(user, 0), "run %d does not stay down", run);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_TRAPPED), 0);
        play_end(play);
    }
}

START_TEST(no_stick_hangs_on_anywhere_and_pulling_away_goes_back_down) {
    for (int run = 0; run < LADDER_KINDS * 4; run++) {
        play *play = play_start(ladder_scene((ladder_kind)(run / 4)));
        test_user *user = play_join(play);
        float height = (float[]){0.8F, 1.9F, 2.5F, 2.95F}[run % 4];
        for (int step = 0; user->seen.feet.y < height; step++) {
            ck_assert_int_lt(step, 600);
            play_walk(play, user, 0, -1.5F, play->dt);
        }
        vec3 hanging = user->seen.feet;
        play_wait(play, 1);
        ck_assert(user->rig.climbing && vec_equal(user->seen.feet, hanging));
        go_until_standing(play, user, (vec3){0, 0, 1.5F}, 0, run);
        play_end(play);
    }
}

START_TEST(brushing_past_does_not_climb) {
    for (int run = 0; run < 3 * 9 * 2; run++) {
        scene_builder builder = ladder_scene(run % 2 ? LADDER_BOX : LADDER_RUNGS);
        // Along the wall, into the ladder's side or just past it, or at 25° into its face.
        int lane = run / 6;
        float speed = (float[]){0.4F, 1.5F, 4}[run / 2 % 3];
        builder.spawn = (vec3){-1.2F, 0, (run % 2 ? -0.79F : -0.975F) + 0.06F * (float)lane};
        play *play = play_start(builder);
        test_user *user = play_join(play);
        user->input.move_x = speed;
        user->input.move_z = lane > 4 ? -0.47F * speed : 0;
        for (int step = 0; (float)step * speed * play->dt < 2.4F; step++) {
            play_step(play);
            ck_assert_msg(!user->rig.climbing, "run %d climbs", run);
        }
        play_end(play);
    }
}

START_TEST(walking_off_beside_the_ladder_falls) {
    scene_builder builder = ladder_scene(LADDER_RUNGS);
    builder.spawn = (vec3){0.7F, LADDER_TOP, -2};
    play *play = play_start(builder);
    test_user *user = play_join(play);
    user->input.move_z = 1.5F;
    for (int step = 0; step < 120; step++) {
        play_step(play);
        ck_assert(!user->rig.climbing);
    }
    ck_assert(stands_at(user, 0));
    play_end(play);
}

START_TEST(nothing_is_climbed_that_does_not_say_so_or_that_is_behind_a_wall) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = builder_with_floor();
        if (run) {
            mesh_sheet(&builder.statics, (vec3){-2, 0, -0.96F}, (vec3){4, 0, 0}, (vec3){0, 4, 0},
                       1);
            builder_part(&builder, 0, true);
        }
        mesh_ladder(&builder.statics, 0.23F, 3, 3, 0);
        play *play = play_start(builder);
        test_user *user = play_join(play);
        play_walk(play, user, 0, -1.5F, 2);
        ck_assert(stands_at(user, 0));
        play_end(play);
    }
}

START_TEST(a_crate_and_a_pole_are_climbed_by_pushing_on_and_stairs_are_walked) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = builder_with_floor();
        if (run == 1)
            mesh_box(&builder.statics, (vec3){-2, 2.9F, -9}, (vec3){2, 3, -1.3F});
        builder_part(&builder, 0, true);
        if (run == 0)
            mesh_box(&builder.statics, (vec3){-1, 0, -9}, (vec3){1, 0.7F, -1});
        if (run == 1)
            mesh_cylinder(&builder.statics, (vec3){0, 0, -1}, 0.03F, 4.2F, 8, true);
        for (int i = 1; run == 2 && i <= 10; i++)
            mesh_box(&builder.statics, (vec3){-1, 0, -9},
                     (vec3){1, 0.2F * (float)i, -0.25F * (float)(i + 2)});
        play *play = play_start(builder);
        test_user *user = play_join(play);
        if (run < 2)
            go_until_standing(play, user, (vec3){0, 0, -1.5F}, run ? 3 : 0.7F, run);
        for (int step = 0; run == 2 && step < 180; step++) {
            play_walk(play, user, 0, -1.5F, play->dt);
            ck_assert(!user->rig.climbing);
        }
        play_end(play);
    }
}

START_TEST(a_ladder_to_nowhere_is_no_pit_and_keeps_its_climber) {
    scene_builder builder = builder_with_floor();
    for (int side = 0; side < 2; side++) {
        mesh_box(&builder.statics, (vec3){side ? 0.3F : -0.4F, 0, -1.2F},
                 (vec3){side ? 0.4F : -0.3F, 9, 0.4F});
        mesh_box(&builder.statics, (vec3){-0.4F, 0, side ? 0.3F : -1.2F},
                 (vec3){0.4F, 9, side ? 0.4F : -1.1F});
    }
    builder_part(&builder, 0, true);
    mesh_ladder(&builder.statics, 0.23F, 6, 6, 0);
    play *play = play_start(builder);
    test_user *user = play_join(play);
    play_walk(play, user, 0, -1.5F, 8);
    ck_assert_float_eq_tol(user->seen.feet.y, 5.1F, 0.1F);
    for (int side = 0; side < 12; side++)
        play_walk(play, user, (float[]){1, 0, -1, 0}[side % 4], (float[]){0, 1, 0, -1}[side % 4],
                  0.8F);
    ck_assert(user->rig.climbing);
    ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_TRAPPED), 0);
    play_end(play);
}

START_TEST(a_landing_beside_the_ladder_is_stepped_onto) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, (vec3){0.35F, 1.9F, -1.2F}, (vec3){4, 2, 1});
    builder_part(&builder, 0, true);
    mesh_ladder(&builder.statics, 0.23F, 6, 6, 0);
    play *play = play_start(builder);
    test_user *user = play_join(play);
    while (user->seen.feet.y < 2.05F)
        play_walk(play, user, 0, -1.5F, play->dt);
    play_walk(play, user, 1.5F, 0, 1.5F);
    ck_assert(stands_at(user, 2));
    play_end(play);
}

START_TEST(what_one_hand_carries_comes_along) {
    for (ladder_kind kind = 0; kind < LADDER_KINDS; kind++) {
        scene_builder builder = ladder_scene(kind);
        mesh_box(builder_object(&builder, (vec3){0.15F, 1.2F, -0.35F}),
                 (vec3){-0.02F, -0.1F, -0.02F}, (vec3){0.02F, 0.1F, 0.02F});
        play *play = play_start(builder);
        test_user *user = play_join(play);
        test_hand *hand = &user->hands[HAND_RIGHT];
        *hand = (test_hand){true, true, .wrist = {{0.2F, 1.2F, -0.3F}, QUAT_IDENTITY}};
        play_reach(play, hand, hand->wrist.position, 1, 0.3F);
        user->own_joints = true; // The hand stays as it is in the rig.
        go_until_standing(play, user, (vec3){0, 0, -1.5F}, LADDER_TOP, (int)kind);
        play_wait(play, 1);
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_msg(play_object(play, 1).pose.position.y > LADDER_TOP + 0.9F, "kind %d", kind);
        play_end(play);
    }
}

START_TEST(a_climber_falls_when_the_ladder_is_switched_off_and_can_teleport_away) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = ladder_scene(LADDER_RUNGS);
        builder.parts[0].layer = 1;
        play *play = play_start(builder);
        test_user *user = play_join(play);
        play_walk(play, user, 0, -1.5F, 1.5F);
        ck_assert(user->rig.climbing);
        if (run) {
            command_layer(play->world, 1, false, &(layer_blocker){0});
            play->builder.statics.count = builder.parts[0].first_triangle;
        } else {
            user->input.has_teleport = true;
            user->input.teleport[2] = 2;
        }
        play_wait(play, 1);
        ck_assert(stands_at(user, 0));
        play_end(play);
    }
}

START_TEST(a_climber_hangs_on_through_a_restart_and_a_move_between_servers) {
    for (int run = 0; run < 2; run++) {
        play *play = play_start(ladder_scene(LADDER_WIDE_RAILS));
        test_user *user = play_join(play);
        play_walk(play, user, 0, -1.5F, run ? 2.6F : 1.5F);
        vec3 hanging = user->seen.feet;
        saved_stance stance = world_save_stance(play->world, user->id);
        uint8_t grasp[MIGRATION_MOST_BYTES];
        size_t size = migration_write_grasp(play->world, user->id, grasp);
        world_free(play->world);
        play->world = world_restore(play->scene, &(saved_world){.last_id = user->id});
        ck_assert(world_rejoin(play->world, user->id, (join_options){0}, &stance));
        ck_assert(!run || migration_read_grasp(play->world, user->id, grasp, size));
        user->input.seq = 0;
        play_wait(play, 1);
        ck_assert(user->rig.climbing);
        ck_assert_float_lt(vec_distance(user->seen.feet, hanging), 1e-4F);
        go_until_standing(play, user, (vec3){0, 0, -1.5F}, LADDER_TOP, run);
        play_end(play);
    }
}

START_TEST(a_ladder_on_a_moving_wagon_carries_its_climber_up_and_down) {
    for (int turns = 0; turns < 2; turns++) {
        scene_builder builder = builder_with_floor();
        list *wagon = builder_object(&builder, (vec3){0, 0, 0});
        mesh_ladder(wagon, 0.23F, LADDER_TOP, LADDER_TOP, 0);
        mesh_box(wagon, (vec3){-2, 0.1F, -5}, (vec3){2, LADDER_TOP, -1.18F});
        builder.objects[0].climb = true;
        builder.objects[0].joint =
            turns ? (source_joint){JOINT_HINGE, {0, 0, -3}, {0, 1, 0}, 0, 720, .speed = 10}
                  : (source_joint){JOINT_SLIDER, .axis = {1, 0, 0}, .max = 25, .speed = 2};
        play *play = play_start(builder);
        test_user *user = play_join(play);
        play_walk(play, user, 0, -1.5F, 1.2F);
        ck_assert_uint_eq(user->seen.ground, 1);
        vec3 hanging = user->seen.feet;
        command_turn(play->world, 1, 25);
        play_wait(play, 2);
        pose moved = play_object(play, 1).pose;
        ck_assert_float_gt(vec_distance(user->seen.feet, hanging), 0.5F);
        ck_assert_float_lt(vec_distance(pose_unapply(moved, user->seen.feet), hanging), 0.002F);
        go_until_standing(play, user, quat_rotate(moved.rotation, (vec3){0, 0, -1.5F}), LADDER_TOP,
                          turns);
        ck_assert_uint_eq(user->seen.ground, 1);
        go_until_standing(play, user,
                          quat_rotate(play_object(play, 1).pose.rotation, (vec3){0, 0, 1.5F}), 0,
                          turns);
        ck_assert_uint_eq(user->seen.ground, 0);
        play_end(play);
    }
}

TEST_CASE(climbing, every_kind_is_climbed_over_the_top_and_down_again_at_any_pace,
          no_stick_hangs_on_anywhere_and_pulling_away_goes_back_down, brushing_past_does_not_climb,
          walking_off_beside_the_ladder_falls,
          nothing_is_climbed_that_does_not_say_so_or_that_is_behind_a_wall,
          a_crate_and_a_pole_are_climbed_by_pushing_on_and_stairs_are_walked,
          a_ladder_to_nowhere_is_no_pit_and_keeps_its_climber,
          a_landing_beside_the_ladder_is_stepped_onto, what_one_hand_carries_comes_along,
          a_climber_falls_when_the_ladder_is_switched_off_and_can_teleport_away,
          a_climber_hangs_on_through_a_restart_and_a_move_between_servers,
          a_ladder_on_a_moving_wagon_carries_its_climber_up_and_down)
