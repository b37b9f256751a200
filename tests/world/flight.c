// Objects in flight and coming to rest, with no user: the checks of yard.h run at every step.
#include <math.h>

#include "collision/geometry/tolerance.h"
#include "tests/audit/shapes.h"
#include "tests/audit/throw_harness.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define STILL ((vec3){0, 0, 0})

static yard *open_at_rate(scene_builder builder, int run) {
    yard *ground = wares_yard(builder);
    ground->dt = (float[]){1.0F / 60, 1.0F / 120, 1.0F / 30}[run % 3];
    ground->random.state = run;
    return ground;
}

static void launch(yard *ground, uint32_t object, vec3 from, vec3 velocity, vec3 spin) {
    ck_assert(yard_launch(ground, object, (pose){from, QUAT_IDENTITY}, velocity, spin));
}

static void close_clean(yard *ground) {
    ck_assert_int_eq(ground->crossings, 0);
    ck_assert_int_eq(ground->restless, 0);
    ck_assert_int_eq(ground->returns, 0);
    yard_close(ground);
}

START_TEST(a_thrown_thing_flies_on_its_parabola_and_keeps_tumbling) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        mesh_box(builder_object(&builder, (vec3){0, 1, 0}), (vec3){-0.1F, -0.03F, -0.05F},
                 (vec3){0.1F, 0.03F, 0.05F});
        yard *ground = open_at_rate(builder, run);
        vec3 from = {0, 6, 10};
        vec3 velocity = vec_scale((vec3){0, 0.6F, -0.8F}, (float[]){2, 8, 20}[run / 3]);
        vec3 spin = {0, 3 * (float)run, 0};
        launch(ground, 1, from, velocity, spin);
        for (int step = 1; (float)step * ground->dt < 1; step++) {
            yard_step(ground);
            float t = (float)step * ground->dt;
            pose at = yard_pose(ground, 1);
            vec3 expected = vec_raise(vec_mad(from, velocity, t), -GRAVITY * t * t / 2);
            ASSERT_BETWEEN(vec_distance(at.position, expected), 0, 0.001F, run);
            vec3 nose = quat_rotate(quat_about((vec3){0, 1, 0}, spin.y * t), (vec3){1, 0, 0});
            ASSERT_BETWEEN(vec_distance(quat_rotate(at.rotation, (vec3){1, 0, 0}), nose), 0, 0.01F,
                           run);
        }
        close_clean(ground);
    }
}

START_TEST(a_ball_bounces_off_a_thin_wall_as_it_came) {
    for (int run = 0; run < 18; run++) {
        scene_builder builder = story_wall((vec3){0, 0, -1});
        wares_ball(builder_object(&builder, (vec3){0, 1, 0}), run & 1 ? 0.03F : 0.11F);
        yard *ground = open_at_rate(builder, run);
        float speed = (float[]){3, 9, 20}[run / 6];
        launch(ground, 1, (vec3){0, 2, -0.5F + 0.01F * (float)run}, (vec3){0, 0, -speed}, STILL);
        float back = 0;
        for (int step = 0; (float)step * ground->dt < 0.4F; step++) {
            float z = yard_pose(ground, 1).position.z;
            yard_step(ground);
            back = (yard_pose(ground, 1).position.z - z) / ground->dt;
        }
        ASSERT_BETWEEN(back / speed, 0.5F, 0.65F, run);
        close_clean(ground);
    }
}

START_TEST(a_dropped_ball_bounces_lower_each_time_and_a_bowled_one_rolls_to_rest) {
    for (int run = 0; run < 6; run++) {
        float radius = run & 1 ? 0.04F : 0.11F;
        scene_builder builder = builder_with_floor();
        wares_ball(builder_object(&builder, (vec3){0, 1, 0}), radius);
        yard *ground = open_at_rate(builder, run);
        launch(ground, 1, (vec3){0, 1 + radius, 0}, STILL, STILL);
        float peaks[2] = {0, 0};
        for (int step = 0; (float)step * ground->dt < 1.3F; step++) {
            yard_step(ground);
            float t = (float)step * ground->dt;
            if (t > 0.5F)
                peaks[t > 1] = max_f(peaks[t > 1], yard_pose(ground, 1).position.y - radius);
        }
        ASSERT_BETWEEN(peaks[0], 0.3F, 0.45F, run);
        ASSERT_BETWEEN(peaks[1], 0.1F, 0.2F, run);

        launch(ground, 1, (vec3){0, radius + 0.005F, 0}, (vec3){3, 0, 0}, STILL);
        double seconds = yard_settle(ground);
        // A box would slide 0.65 m.
        ASSERT_BETWEEN(yard_pose(ground, 1).position.x, 1.5F, 6, run);
        ASSERT_BETWEEN(seconds, 1.5, 12, run);
        close_clean(ground);
    }
}

START_TEST(a_fast_ball_that_grazes_a_box_knocks_it_and_is_turned_aside) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        wares_ball(builder_object(&builder, (vec3){0, 1, 0}), 0.05F);
        props_box(&builder, (vec3){0.08F, 1, -2}, (vec3){0.1F, 0.2F, 0.1F});
        props_box(&builder, (vec3){-0.5F, 2.5F, -2}, (vec3){0.1F, 0.1F, 0.1F});
        yard *ground = open_at_rate(builder, run);
        launch(ground, 1, (vec3){0, 1.15F, -1 + 0.03F * (float)run}, (vec3){0, 0, -12 - (float)run},
               STILL);
        for (int step = 0; (float)step * ground->dt < 0.4F; step++)
            yard_step(ground);
        ASSERT_BETWEEN(yard_pose(ground, 1).position.x, -4, -0.15F, run);
        ASSERT_BETWEEN(yard_pose(ground, 2).position.z, -6, -2.3F, run);
        yard_settle(ground);
        ck_assert_uint_eq(ground->things.items[2].changed, 0);
        close_clean(ground);
    }
}

START_TEST(no_shape_thrown_at_up_to_20_metres_a_second_leaves_a_closed_room) {
    scene_builder builder = wares_room();
    wares_add_all(&builder, (vec3){-2, 2.3F, 2});
    yard *ground = open_at_rate(builder, 7);
    yard_throw(ground, (vec3){0, 1.4F, 0}, 96);
    close_clean(ground);
}

START_TEST(shapes_heaped_in_a_bin_cut_nothing_and_sleep) {
    scene_builder builder = builder_with_floor();
    wares_bin(&builder.statics, 0.1F, 0.35F, 1);
    wares_add_all(&builder, (vec3){1, 1, 0});
    yard *ground = open_at_rate(builder, 0);
    for (int heap = 0; heap < 2; heap++)
        yard_heap(ground, (vec3){0, 0.5F, 0});
    close_clean(ground);
}

START_TEST(a_stack_of_eight_boxes_stands_and_sleeps) {
    for (int run = 0; run < 9; run++) {
        float side = (float[]){0.04F, 0.12F, 0.4F}[run / 3];
        bool one_by_one = run & 1;
        scene_builder builder = builder_with_floor();
        for (int i = 0; i < 8; i++)
            props_box(&builder, (vec3){2 + (float)i, 0, 0}, (vec3){side, side * 0.6F, side});
        yard *ground = open_at_rate(builder, run);
        vec3 places[8];
        for (uint32_t i = 0; i < 8; i++) {
            places[i] = vec_level(random_point(&ground->random, side / 12));
            places[i].y = (side * 0.6F + 0.001F) * (float)i + 0.003F;
            quat turn = quat_about((vec3){0, 1, 0}, random_between(&ground->random, -0.3F, 0.3F));
            ck_assert(yard_launch(ground, i + 1, (pose){places[i], turn}, STILL, STILL));
            if (one_by_one || i == 7) {
                double seconds = yard_settle(ground);
                ASSERT_BETWEEN(seconds, 0, 2, run);
            }
        }
        for (uint32_t i = 0; i < 8; i++)
            ASSERT_BETWEEN(vec_distance(yard_pose(ground, i + 1).position, places[i]), 0, 0.008F,
                           run);
        close_clean(ground);
    }
}

// Bricks that touch exactly, as a modelling tool snaps them, have no room to be shifted into.
START_TEST(a_ball_knocks_down_a_wall_of_bricks_that_were_laid_flush) {
    for (int run = 0; run < 2; run++) {
        scene_builder plan = builder_with_floor();
        wares_ball(builder_object(&plan, (vec3){0, 1, 5}), 0.11F);
        plan.objects[0].mass = 5;
        scene_description walled = builder_describe(&plan);
        builder_free(&plan);
        for (int row = 0; row < 6; row++) {
            scene_builder course = builder_empty();
            for (int i = 0; i < 8; i++)
                props_box(&course,
                          (vec3){0.2F * (float)i + 0.1F * (float)(run & row & 1) - 0.7F,
                                 0.1F * (float)row, 0},
                          (vec3){0.2F, 0.1F, 0.1F});
            wares_furnish(&walled, course);
        }
        yard *ground = yard_open(&walled);
        launch(ground, 1, (vec3){0, 0.3F, 1}, (vec3){0, 0, -8}, STILL);
        yard_settle(ground);
        int scattered = 0;
        for (uint32_t id = 2; id <= ground->things.all.object_count; id++)
            scattered += fabsf(yard_pose(ground, id).position.z) > 0.1F;
        ck_assert_int_gt(scattered, 10);
        close_clean(ground);
    }
}

START_TEST(a_hit_passes_through_a_row_of_sleeping_boxes) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = builder_with_floor();
        for (int i = 0; i < 4; i++)
            props_box(&builder,
                      (vec3){(0.1F + (float[]){0, 0.001F, 0.004F}[run / 3]) * (float)i, 0, 0},
                      (vec3){0.1F, 0.05F, 0.1F});
        yard *ground = open_at_rate(builder, run);
        launch(ground, 1, (vec3){-0.1F, 0.001F, 0}, (vec3){4, 0, 0}, STILL);
        yard_settle(ground);
        // Sharing the momentum, all four would slide 7 cm.
        ASSERT_BETWEEN(yard_pose(ground, 4).position.x, 0.35F, 0.8F, run);
        close_clean(ground);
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
