// The corners of a scene that spans 20 km, where a float's steps are a millimetre. The checks of
// play.h and throw_harness.h run at every step.
#include <math.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

// The other end of the scene. The last two also put the room 10 km below or above its middle.
static const vec3 OUTPOSTS[] = {
    {19900, 0, 19900}, {-19900, 0, 19900}, {19900, 19900, -19900}, {-19900, -19900, -19900}};
enum { CORNERS = sizeof OUTPOSTS / sizeof *OUTPOSTS };

START_TEST(nothing_thrown_or_at_rest_cuts_a_surface_in_any_corner) {
    for (int corner = 0; corner < CORNERS; corner++) {
        scene_builder builder = shapes_room();
        builder.outpost = OUTPOSTS[corner];
        shapes_add_all(&builder, (vec3){-2, 2.3F, 2});
        throw_harness *harness = shapes_harness(builder);
        ck_assert_double_gt(fabs(harness->audited.loaded->origin[0]), 9900);
        harness->random.state = corner;
        harness_throw(harness, (vec3){0, 1.4F, 0}, 16);
        ck_assert_int_eq(harness->crossings, 0);
        ck_assert_int_eq(harness->returns, 0);
        for (uint32_t id = 1; id <= 8; id++)
            ASSERT_BETWEEN(harness_pose(harness, id).position.y, 0, 3, corner);
        harness_close(harness);
    }
}
END_TEST

// The origin is where the objects start: at one end of the ground, in its middle, or at the other.
START_TEST(two_triangles_of_ground_hold_up_what_is_thrown_anywhere) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = builder_empty();
        float slope = run % 2 ? 0.013F : 0, along = (float[]){30, 9000, 19870, 30, 30}[run / 2];
        float from = (float[]){0, 0, 0, -9950, -19800}[run / 2];
        mesh_sheet(&builder.statics, (vec3){from, from * slope, from}, (vec3){0, 0, 19900},
                   (vec3){19900, 19900 * slope, 0}, 1);
        builder.spawn = (vec3){5, 0.2F, 5};
        shapes_add_all(&builder, (vec3){10, 2, 20});
        throw_harness *harness = shapes_harness(builder);
        harness->random.state = run;
        for (uint32_t id = 1; id <= 8; id++) {
            vec3 over = {along + (float)id, (along + (float)id) * slope + 1, along + (float)id};
            ck_assert(harness_launch(harness, id, (pose){over, random_rotation(&harness->random)},
                                     (vec3){0, -2.5F * (float)id, 0}, (vec3){0, 0, 0}));
        }
        for (int step = 0; step < 120; step++)
            harness_step(harness);
        ck_assert_msg(harness->crossings + harness->returns == 0,
                      "run %d: %d crossings, %d returns", run, harness->crossings,
                      harness->returns);
        harness_close(harness);
    }
}
END_TEST

START_TEST(a_slanting_sheet_stops_a_runner_and_a_swipe_in_any_corner) {
    for (int corner = 0; corner < CORNERS; corner++) {
        scene_builder builder = builder_with_floor();
        builder.outpost = OUTPOSTS[corner];
        mesh_sheet(&builder.statics, (vec3){-20, 0, -3}, (vec3){40, 0, 2}, (vec3){0, 3, 0}, 1);
        play *play = play_start(builder);
        test_user *user = play_join(play);
        play_walk(play, user, 0, -4, 1);
        vec3 feet = user->seen.feet;
        float wall = feet.x / 20 - 2;
        ASSERT_BETWEEN(feet.z - wall, 0.2F, 0.206F, corner);
        test_hand *right = &user->hands[HAND_RIGHT];
        right->tracked = true;
        right->wrist = (pose){vec_add(feet, (vec3){0, 1.3F, 0.2F}), QUAT_IDENTITY};
        play_step(play);
        play_reach(play, right, vec_add(feet, (vec3){0, 1.3F, -0.2F}), 0, 0.05F);
        play_wait(play, 0.1F);
        ck_assert_uint_ne(user->seen.hands[HAND_RIGHT].touching, 0);
        ck_assert_float_gt(user->seen.hands[HAND_RIGHT].joints[MIDDLE_TIP].z, wall);
        play_end(play);
    }
}
END_TEST

START_TEST(a_joint_that_creeps_stops_at_someone_in_any_corner) {
    for (int corner = 0; corner < CORNERS; corner++) {
        scene_builder builder = builder_with_floor();
        builder.outpost = OUTPOSTS[corner];
        mesh_box(builder_object(&builder, (vec3){-1, 0.01F, -0.23F}), (vec3){0, 0, -0.02F},
                 (vec3){2, 2, 0});
        builder.objects[0].joint =
            (source_joint){.type = JOINT_HINGE, .axis = {0, -1, 0}, .max = 90};
        play *play = play_start(builder);
        play_join(play);
        for (int step = 1; step <= 300; step++)
            command_turn(play->world, 1, 0.0002F * (float)step);
        play_step(play);
        ASSERT_BETWEEN(play_object(play, 1).value, 0.02F, 0.031F, corner);
        play_end(play);
    }
}
END_TEST

START_TEST(the_origin_goes_to_the_only_corner_that_is_in_use) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, (vec3){0, -1, 0}, (vec3){0, 0, 19900}, (vec3){19900, 0, 0}, 1);
    scene *scene = builder_bake(&builder);
    ck_assert_double_le(hypot(scene->origin[0], scene->origin[2]), 512);
    ck_assert_uint_eq(scene->description.warnings.count, 0);
    scene_free(scene);
    builder_free(&builder);
}
END_TEST

TEST_CASE(far, nothing_thrown_or_at_rest_cuts_a_surface_in_any_corner,
          two_triangles_of_ground_hold_up_what_is_thrown_anywhere,
          a_slanting_sheet_stops_a_runner_and_a_swipe_in_any_corner,
          a_joint_that_creeps_stops_at_someone_in_any_corner,
          the_origin_goes_to_the_only_corner_that_is_in_use)
