// Objects in flight and coming to rest, with no user: the checks of throw_harness.h run at every
// step.
#include <math.h>

#include "collision/geometry/tolerance.h"
#include "tests/audit/shapes.h"
#include "tests/audit/throw_harness.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define STILL ((vec3){0, 0, 0})

static throw_harness *open_at_rate(scene_builder builder, int run) {
    throw_harness *harness = shapes_harness(builder);
    harness->dt = (float[]){1.0F / 60, 1.0F / 120, 1.0F / 30}[run % 3];
    harness->random.state = run;
    return harness;
}

static void launch(throw_harness *harness, uint32_t object, vec3 from, vec3 velocity, vec3 spin) {
    ck_assert(harness_launch(harness, object, (pose){from, QUAT_IDENTITY}, velocity, spin));
}

static void close_clean(throw_harness *harness) {
    ck_assert_int_eq(harness->crossings, 0);
    ck_assert_int_eq(harness->restless, 0);
    ck_assert_int_eq(harness->returns, 0);
    harness_close(harness);
}

START_TEST(a_thrown_thing_flies_on_its_parabola_and_keeps_tumbling) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        mesh_box(builder_object(&builder, (vec3){0, 1, 0}), (vec3){-0.1F, -0.03F, -0.05F},
                 (vec3){0.1F, 0.03F, 0.05F});
        throw_harness *harness = open_at_rate(builder, run);
        vec3 from = {0, 6, 10};
        vec3 velocity = vec_scale((vec3){0, 0.6F, -0.8F}, (float[]){2, 8, 20}[run / 3]);
        vec3 spin = {0, 3 * (float)run, 0};
        launch(harness, 1, from, velocity, spin);
        for (int step = 1; (float)step * harness->dt < 1; step++) {
            harness_step(harness);
            float t = (float)step * harness->dt;
            pose at = harness_pose(harness, 1);
            vec3 expected = vec_raise(vec_mad(from, velocity, t), -GRAVITY * t * t / 2);
            ASSERT_BETWEEN(vec_distance(at.position, expected), 0, 0.001F, run);
            vec3 nose = quat_rotate(quat_about((vec3){0, 1, 0}, spin.y * t), (vec3){1, 0, 0});
            ASSERT_BETWEEN(vec_distance(quat_rotate(at.rotation, (vec3){1, 0, 0}), nose), 0, 0.01F,
                           run);
        }
        close_clean(harness);
    }
}

START_TEST(a_ball_bounces_off_a_thin_wall_as_it_came) {
    for (int run = 0; run < 18; run++) {
        scene_builder builder = story_wall((vec3){0, 0, -1});
        shapes_ball(builder_object(&builder, (vec3){0, 1, 0}), run & 1 ? 0.03F : 0.11F);
        throw_harness *harness = open_at_rate(builder, run);
        float speed = (float[]){3, 9, 20}[run / 6];
        launch(harness, 1, (vec3){0, 2, -0.5F + 0.01F * (float)run}, (vec3){0, 0, -speed}, STILL);
        float back = 0;
        for (int step = 0; (float)step * harness->dt < 0.4F; step++) {
            float z = harness_pose(harness, 1).position.z;
            harness_step(harness);
            back = (harness_pose(harness, 1).position.z - z) / harness->dt;
        }
        ASSERT_BETWEEN(back / speed, 0.5F, 0.65F, run);
        close_clean(harness);
    }
}

START_TEST(a_dropped_ball_bounces_lower_each_time_and_a_bowled_one_rolls_to_rest) {
    for (int run = 0; run < 6; run++) {
        float radius = run & 1 ? 0.04F : 0.11F;
        scene_builder builder = builder_with_floor();
        shapes_ball(builder_object(&builder, (vec3){0, 1, 0}), radius);
        throw_harness *harness = open_at_rate(builder, run);
        launch(harness, 1, (vec3){0, 1 + radius, 0}, STILL, STILL);
        float peaks[2] = {0, 0};
        for (int step = 0; (float)step * harness->dt < 1.3F; step++) {
            harness_step(harness);
            float t = (float)step * harness->dt;
            if (t > 0.5F)
                peaks[t > 1] = max_f(peaks[t > 1], harness_pose(harness, 1).position.y - radius);
        }
        ASSERT_BETWEEN(peaks[0], 0.3F, 0.45F, run);
        ASSERT_BETWEEN(peaks[1], 0.1F, 0.2F, run);

        launch(harness, 1, (vec3){0, radius + 0.005F, 0}, (vec3){3, 0, 0}, STILL);
        double seconds = harness_settle(harness);
        // A box would slide 0.65 m.
        ASSERT_BETWEEN(harness_pose(harness, 1).position.x, 1.5F, 6, run);
        ASSERT_BETWEEN(seconds, 1.5, 12, run);
        close_clean(harness);
    }
}

START_TEST(a_fast_ball_that_grazes_a_box_knocks_it_and_is_turned_aside) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        shapes_ball(builder_object(&builder, (vec3){0, 1, 0}), 0.05F);
        props_box(&builder, (vec3){0.08F, 1, -2}, (vec3){0.1F, 0.2F, 0.1F});
        props_box(&builder, (vec3){-0.5F, 2.5F, -2}, (vec3){0.1F, 0.1F, 0.1F});
        throw_harness *harness = open_at_rate(builder, run);
        launch(harness, 1, (vec3){0, 1.15F, -1 + 0.03F * (float)run},
               (vec3){0, 0, -12 - (float)run}, STILL);
        for (int step = 0; (float)step * harness->dt < 0.4F; step++)
            harness_step(harness);
        ASSERT_BETWEEN(harness_pose(harness, 1).position.x, -4, -0.15F, run);
        ASSERT_BETWEEN(harness_pose(harness, 2).position.z, -6, -2.3F, run);
        harness_settle(harness);
        ck_assert_uint_eq(harness->objects.infos[2].changed, 0);
        close_clean(harness);
    }
}

START_TEST(no_shape_thrown_at_up_to_20_metres_a_second_leaves_a_closed_room) {
    scene_builder builder = shapes_room();
    shapes_add_all(&builder, (vec3){-2, 2.3F, 2});
    throw_harness *harness = open_at_rate(builder, 7);
    harness_throw(harness, (vec3){0, 1.4F, 0}, 96);
    close_clean(harness);
}

START_TEST(shapes_heaped_in_a_bin_cut_nothing_and_sleep) {
    scene_builder builder = builder_with_floor();
    shapes_bin(&builder.statics, 0.1F, 0.35F, 1);
    shapes_add_all(&builder, (vec3){1, 1, 0});
    throw_harness *harness = open_at_rate(builder, 0);
    for (int heap = 0; heap < 2; heap++)
        harness_heap(harness, (vec3){0, 0.5F, 0});
    close_clean(harness);
}

START_TEST(a_stack_of_eight_boxes_stands_and_sleeps) {
    for (int run = 0; run < 9; run++) {
        float side = (float[]){0.04F, 0.12F, 0.4F}[run / 3];
        bool one_by_one = run & 1;
        scene_builder builder = builder_with_floor();
        for (int i = 0; i < 8; i++)
            props_box(&builder, (vec3){2 + (float)i, 0, 0}, (vec3){side, side * 0.6F, side});
        throw_harness *harness = open_at_rate(builder, run);
        vec3 places[8];
        for (uint32_t i = 0; i < 8; i++) {
            places[i] = vec_level(random_point(&harness->random, side / 12));
            places[i].y = (side * 0.6F + 0.001F) * (float)i + 0.003F;
            quat turn = quat_about((vec3){0, 1, 0}, random_between(&harness->random, -0.3F, 0.3F));
            ck_assert(harness_launch(harness, i + 1, (pose){places[i], turn}, STILL, STILL));
            if (one_by_one || i == 7) {
                double seconds = harness_settle(harness);
                ASSERT_BETWEEN(seconds, 0, 2, run);
            }
        }
        for (uint32_t i = 0; i < 8; i++)
            ASSERT_BETWEEN(vec_distance(harness_pose(harness, i + 1).position, places[i]), 0,
                           0.008F, run);
        close_clean(harness);
    }
}

// Bricks that touch exactly, as a modelling tool snaps them, have no room to be shifted into.
START_TEST(a_ball_knocks_down_a_wall_of_bricks_that_were_laid_flush) {
    for (int run = 0; run < 2; run++) {
        scene_builder builder = builder_with_floor();
        shapes_ball(builder_object(&builder, (vec3){0, 1, 5}), 0.11F);
        builder.objects[0].mass = 5;
        scene_description walled = builder_describe(&builder);
        builder_free(&builder);
        for (int row = 0; row < 6; row++) {
            scene_builder course = builder_empty();
            for (int i = 0; i < 8; i++)
                props_box(&course,
                          (vec3){0.2F * (float)i + 0.1F * (float)(run & row & 1) - 0.7F,
                                 0.1F * (float)row, 0},
                          (vec3){0.2F, 0.1F, 0.1F});
            shapes_add_to(&walled, course);
        }
        throw_harness *harness = harness_open(&walled);
        launch(harness, 1, (vec3){0, 0.3F, 1}, (vec3){0, 0, -8}, STILL);
        harness_settle(harness);
        int scattered = 0;
        for (uint32_t id = 2; id <= harness->objects.collision.object_count; id++)
            scattered += fabsf(harness_pose(harness, id).position.z) > 0.1F;
        ck_assert_int_gt(scattered, 10);
        close_clean(harness);
    }
}

START_TEST(a_hit_passes_through_a_row_of_sleeping_boxes) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        for (int i = 0; i < 4; i++)
            props_box(&builder,
                      (vec3){(0.1F + (float[]){0, 0.001F, 0.004F}[run / 3]) * (float)i, 0, 0},
                      (vec3){0.1F, 0.05F, 0.1F});
        throw_harness *harness = open_at_rate(builder, run);
        launch(harness, 1, (vec3){-0.1F, 0.001F, 0}, (vec3){4, 0, 0}, STILL);
        harness_settle(harness);
        // Sharing the momentum, all four would slide 7 cm.
        ASSERT_BETWEEN(harness_pose(harness, 4).position.x, 0.35F, 0.8F, run);
        close_clean(harness);
    }
}

TEST_CASE(flight, a_hit_passes_through_a_row_of_sleeping_boxes,
          a_ball_knocks_down_a_wall_of_bricks_that_were_laid_flush,
          a_thrown_thing_flies_on_its_parabola_and_keeps_tumbling,
          a_ball_bounces_off_a_thin_wall_as_it_came,
          a_dropped_ball_bounces_lower_each_time_and_a_bowled_one_rolls_to_rest,
          a_fast_ball_that_grazes_a_box_knocks_it_and_is_turned_aside,
          no_shape_thrown_at_up_to_20_metres_a_second_leaves_a_closed_room,
          shapes_heaped_in_a_bin_cut_nothing_and_sleep, a_stack_of_eight_boxes_stands_and_sleeps)
