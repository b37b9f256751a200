// What becomes of an object when the thing under it moves: stacks, trays, drawers and hatches.
#include <math.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define SPOT ((vec3){0, TABLE_TOP, -0.5F})

// How far over its support the author put a thing.
static const float GAPS[] = {0, -0.002F, 0.004F};

// Stacks boxes 6 cm high on `base`.
static void add_stack(scene_builder *builder, vec3 base, int count, float gap) {
    for (int i = 0; i < count; i++) {
        float width = 0.12F - 0.01F * (float)i;
        props_box(builder, vec_raise(base, gap + (0.06F + gap) * (float)i),
                  (vec3){width, 0.06F, width});
    }
}

static float middle_height(const play *play, uint32_t box) {
    return pose_apply(play_object(play, box).pose, (vec3){0, 0.03F, 0}).y;
}

START_TEST(a_stack_falls_when_its_lowest_box_is_snatched_away) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = story_table();
        props_box(&builder, SPOT, (vec3){0.1F, 0.1F, 0.34F});
        int count = 1 + run % 4;
        add_stack(&builder, vec_raise(SPOT, 0.1F), count, GAPS[run / 3]);
        uint32_t neighbour =
            props_box(&builder, vec_add(SPOT, (vec3){-0.1F, 0, 0}), (vec3){0.1F, 0.05F, 0.1F});
        play *play = props_start(builder, run);
        props_take(play, 1, vec_add(SPOT, (vec3){0, 0.11F, 0.18F}));
        play_wait(play, run & 1 ? 1 : 0.02F);
        props_move(play, (vec3){0.6F, 0, 0}, run & 2 ? 2.5F : 5);
        props_drop(play);
        props_settle(play);
        for (int i = 0; i < count; i++)
            ASSERT_BETWEEN(middle_height(play, 2 + i), 0, TABLE_TOP + 0.065F + 0.06F * (float)i,
                           run);
        ASSERT_BETWEEN(props_position(play, neighbour).x, -0.101F, -0.099F, run);
        play_end(play);
    }
}

START_TEST(a_box_falls_when_the_one_under_it_is_slid_out_past_a_ledge) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, vec_add(SPOT, (vec3){0.08F, 0.13F, -0.3F}), (vec3){0, 0.2F, 0},
                   (vec3){0, 0, 0.38F}, 1);
        props_box(&builder, SPOT, (vec3){0.2F, 0.1F, 0.2F});
        add_stack(&builder, vec_raise(SPOT, 0.1F), 2, GAPS[run / 3]);
        play *play = props_start(builder, run);
        props_take(play, 1, vec_add(SPOT, (vec3){0.14F, 0.06F, 0.1F}));
        props_move(play, (vec3){0.4F, 0, 0}, run & 1 ? 0.15F : 0.6F);
        props_drop(play);
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 1).x, 0.36F, 0.44F, run);
        ASSERT_BETWEEN(middle_height(play, 2), 0, TABLE_TOP + 0.08F, run);
        ASSERT_BETWEEN(middle_height(play, 3), 0, TABLE_TOP + 0.15F, run);
        play_end(play);
    }
}

START_TEST(a_stack_falls_when_its_support_is_pushed_or_knocked_off_the_table) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = story_table();
        props_box(&builder, (vec3){0.55F, TABLE_TOP + 0.02F, -0.5F}, (vec3){0.3F, 0.03F, 0.06F});
        props_box(&builder, (vec3){0.85F, TABLE_TOP, -0.5F}, (vec3){0.12F, 0.1F, 0.12F});
        add_stack(&builder, (vec3){0.85F, TABLE_TOP + 0.1F, -0.5F}, 3, GAPS[run / 4]);
        play *play = props_start(builder, run);
        props_take(play, 1, (vec3){0.42F, TABLE_TOP + 0.09F, -0.47F});
        props_move(play, (vec3){0.36F, 0, 0}, (float[]){0.1F, 0.4F, 1.5F, 4}[run % 4]);
        play_wait(play, 0.5F);
        props_move(play, (vec3){-0.5F, 0, 0}, 3);
        props_drop(play);
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 2).y, 0, 0.3F, run);
        for (int i = 0; i < 3; i++)
            ASSERT_BETWEEN(middle_height(play, 3 + i), 0, TABLE_TOP + 0.07F + 0.06F * (float)i,
                           run);
        play_end(play);
    }
}

START_TEST(what_lies_on_a_hatch_falls_when_it_opens) {
    for (int run = 0; run < 12; run++) {
        bool slides = run & 1;
        scene_builder builder = builder_with_floor();
        mesh_box(builder_object(&builder, (vec3){-0.2F, 1.2F, -0.6F}), (vec3){0, -0.01F, -0.2F},
                 (vec3){0.4F, 0, 0.2F});
        props_joint(&builder, slides ? JOINT_SLIDER : JOINT_HINGE,
                    slides ? (vec3){1, 0, 0} : (vec3){0, 0, -1}, 0, slides ? 0.5 : 80);
        if (slides) // The frame that it slides away under.
            mesh_box(&builder.statics, (vec3){0.2F, 1.205F, -0.8F}, (vec3){0.3F, 1.3F, -0.55F});
        add_stack(&builder, (vec3){0, 1.2F, -0.65F}, 2, GAPS[run / 4]);
        play *play = props_start(builder, run);
        props_take(play, 1, (vec3){0.15F, 1.2F, -0.35F});
        float speed = run & 2 ? 1.5F : 0.3F;
        if (!slides)
            props_move(play, (vec3){-0.08F, -0.22F, 0}, speed);
        props_move(play, slides ? (vec3){0.5F, 0, 0} : (vec3){-0.22F, -0.12F, 0}, speed);
        props_drop(play);
        props_settle(play);
        ASSERT_BETWEEN(play_object(play, 1).value, slides ? 0.45F : 1.2F, 1.4F, run);
        ASSERT_BETWEEN(middle_height(play, 2), 0, 0.2F, run);
        ASSERT_BETWEEN(middle_height(play, 3), 0, 0.2F, run);
        play_end(play);
    }
}

// Object 1 is the carrier. Its load is a coin, a tall bottle, and a box on a box.
static void add_load(scene_builder *builder, vec3 bottom, float gap) {
    props_box(builder, vec_add(bottom, (vec3){-0.08F, max_f(gap, -0.001F), -0.08F}),
              (vec3){0.02F, 0.003F, 0.02F});
    mesh_cylinder(builder_object(builder, vec_add(bottom, (vec3){0.09F, gap, -0.09F})),
                  (vec3){0, 0, 0}, 0.025F, 0.18F, 10, true);
    add_stack(builder, vec_add(bottom, (vec3){-0.06F, 0, 0.02F}), 2, gap);
}

static void assert_load_in_place(const play *play, int run) {
    const scene_builder *builder = &play->builder;
    for (uint32_t id = 2; id <= builder->object_count; id++) {
        vec3 was = vec_sub(builder->objects[id - 1].at.position, builder->objects[0].at.position);
        vec3 now = pose_unapply(play_object(play, 1).pose, props_position(play, id));
        ASSERT_BETWEEN(vec_distance(now, was), 0, 0.012F, run);
        ASSERT_BETWEEN(props_upright(play, id), 0.98F, 1.01F, run);
    }
}

static play *start_with_tray(int run) {
    scene_builder builder = story_table();
    props_box(&builder, SPOT, (vec3){0.3F, 0.008F, 0.3F});
    add_load(&builder, vec_raise(SPOT, 0.008F), GAPS[run / 3]);
    play *play = props_start(builder, run);
    props_take(play, 1, vec_add(SPOT, (vec3){0.1F, 0.03F, 0.2F}));
    return play;
}

static void move_trembling(play *play, vec3 motion, float speed, float tremble) {
    vec3 *wrist = &play->users->hands[HAND_RIGHT].wrist.position;
    vec3 start = *wrist;
    int steps = (int)ceilf(vec_length(motion) / speed / play->dt);
    for (int i = 1; i <= steps; i++) {
        *wrist = vec_add(vec_mad(start, motion, (float)i / (float)steps),
                         random_point(&play->random, tremble));
        play_step(play);
    }
}

START_TEST(things_on_a_tray_neither_hinder_it_nor_shift_as_it_is_carried_about) {
    for (int run = 0; run < 9; run++) {
        play *play = start_with_tray(run);
        float speed = (float[]){0.05F, 0.2F, 0.5F, 0.8F}[run % 4];
        float tremble = run & 1 ? 0.002F : 0;
        move_trembling(play, (vec3){0, 0.1F, 0}, speed, tremble);
        ASSERT_BETWEEN(props_position(play, 1).y - TABLE_TOP, 0.09F, 0.13F, run);
        move_trembling(play, (vec3){0.3F, 0.1F, 0}, max_f(speed, 0.3F), tremble);
        assert_load_in_place(play, run);

        test_user *user = play->users;
        user->own_joints = true; // The hand stays as it is in tracking space.
        play_walk(play, user, 0, 1.4F, 1);
        story_teleport(play, user, (vec3){0, 0, 0}, 0.3F);
        user->own_joints = false;
        assert_load_in_place(play, run);

        move_trembling(play, (vec3){0, -0.22F, 0}, 0.4F, tremble);
        props_drop(play);
        props_settle(play);
        assert_load_in_place(play, run);
        ASSERT_BETWEEN(props_position(play, 1).y - TABLE_TOP, 0, 0.002F, run);
        play_end(play);
    }
}

START_TEST(things_stay_on_a_tray_that_is_tilted_a_little_and_slide_off_a_steep_one) {
    for (int run = 0; run < 3; run++) {
        play *play = start_with_tray(run);
        props_move(play, (vec3){0, 0.4F, 0}, 0.5F);
        play_wait(play, 1);
        for (int i = 1; i <= 50; i++) {
            play->users->hands[HAND_RIGHT].wrist.rotation =
                quat_about((vec3){1, 0, 0}, -0.02F * (float)i);
            play_wait(play, i == 6 ? 1 : 0.03F);
            if (i == 6)
                assert_load_in_place(play, run);
        }
        play_wait(play, 2);
        for (uint32_t id = 2; id <= 5; id++) {
            // The bottle may land on its head, so it is measured at its middle.
            vec3 at = pose_apply(play_object(play, id).pose, (vec3){0, id == 3 ? 0.09F : 0, 0});
            ASSERT_BETWEEN(at.y, 0, TABLE_TOP + 0.15F, run);
        }
        play_end(play);
    }
}

START_TEST(a_laden_tray_stops_when_its_load_meets_a_shelf_overhead) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, (vec3){-0.3F, TABLE_TOP + 0.2F, -0.8F}, (vec3){0.6F, 0, 0},
                   (vec3){0, 0, 0.35F}, 1);
        mesh_sheet(builder_object(&builder, vec_raise(SPOT, 0.05F)), (vec3){-0.15F, 0, -0.15F},
                   (vec3){0.3F, 0, 0}, (vec3){0, 0, 0.3F}, 1);
        add_stack(&builder, vec_raise(SPOT, 0.05F), 1, 0);
        play *play = props_start(builder, run);
        props_take(play, 1, vec_add(SPOT, (vec3){0.1F, 0.07F, 0.2F}));
        props_move(play, (vec3){0, 0.2F, 0}, run & 1 ? 0.2F : 4);
        play_wait(play, 0.5F);
        ASSERT_BETWEEN(props_position(play, 1).y - TABLE_TOP, 0.13F, 0.14F, run);
        props_move(play, (vec3){0, -0.18F, 0}, 0.5F);
        play_wait(play, 0.5F);
        ASSERT_BETWEEN(props_position(play, 2).y - props_position(play, 1).y, 0, 0.002F, run);
        play_end(play);
    }
}

// A drawer of sheets with no thickness, which opens toward the user.
static scene_builder with_drawer(void) {
    scene_builder builder = builder_with_floor();
    shapes_bin(builder_object(&builder, (vec3){0, 1, -0.9F}), 0, 0.16F, 0.08F);
    props_joint(&builder, JOINT_SLIDER, (vec3){0, 0, 1}, 0, 0.35);
    return builder;
}

static void slide_drawer(play *play, float to, float speed, int run) {
    float from = play_object(play, 1).value;
    props_take(play, 1, (vec3){0.1F, 1.05F, -0.69F + from});
    props_move(play, (vec3){0, 0, to - from}, speed);
    ASSERT_BETWEEN(play_object(play, 1).value, to - 0.02F, to + 0.02F, run);
    props_drop(play);
    props_settle(play);
}

START_TEST(things_in_a_drawer_ride_out_and_in_again_after_they_have_slept) {
    for (int run = 0; run < 9; run++) {
        scene_builder builder = with_drawer();
        add_load(&builder, (vec3){0, 1, -0.9F}, GAPS[run / 3]);
        play *play = props_start(builder, run);
        for (int pull = 0; pull < 3; pull++) {
            slide_drawer(play, pull == 1 ? 0 : 0.3F, (float[]){0.15F, 0.4F, 0.8F, 0.5F}[run % 4],
                         run);
            assert_load_in_place(play, run);
        }
        play_end(play);
    }
}

START_TEST(things_in_a_drawer_that_is_slammed_or_pushed_by_a_finger_stay_in_it) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = with_drawer();
        props_box(&builder, (vec3){0.15F, 1 + GAPS[run / 3], -1.05F}, (vec3){0.02F, 0.02F, 0.02F});
        props_box(&builder, (vec3){0, 1 + GAPS[run / 3], -0.9F}, (vec3){0.1F, 0.015F, 0.03F});
        play *play = props_start(builder, run);
        slide_drawer(play, 0.3F, run & 1 ? 2 : 0.5F, run);
        test_hand *right = &play->users->hands[HAND_RIGHT];
        *right = (test_hand){.tracked = true, .wrist = {{0, 1.04F, -0.2F}, QUAT_IDENTITY}};
        props_move(play, (vec3){0, 0, -0.38F}, run & 1 ? 0.3F : 2);
        play_wait(play, 0.5F);
        props_settle(play);
        ASSERT_BETWEEN(play_object(play, 1).value, 0, 0.01F, run);
        for (uint32_t id = 2; id <= 3; id++) {
            ASSERT_BETWEEN(props_position(play, id).y, 1, 1.03F, run);
            ASSERT_BETWEEN(props_position(play, id).z, -1.06F, -0.73F, run);
        }
        play_end(play);
    }
}

START_TEST(a_thing_too_tall_for_the_cabinet_jams_the_drawer_until_it_is_pulled_back) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = with_drawer();
        mesh_box(&builder.statics, (vec3){-0.3F, 1.05F, -0.82F}, (vec3){0, 1.2F, -0.8F});
        props_box(&builder, (vec3){-0.08F, 1, -0.92F}, (vec3){0.1F, 0.07F, 0.15F});
        play *play = props_start(builder, run);
        props_take(play, 1, (vec3){0.1F, 1.05F, -0.69F});
        props_move(play, (vec3){0, 0, 0.25F}, 0.4F);
        ASSERT_BETWEEN(play_object(play, 1).value, 0.08F, 0.095F, run);
        props_move(play, (vec3){0, 0, -0.25F}, 0.4F);
        props_drop(play);
        props_settle(play);
        ASSERT_BETWEEN(props_position(play, 2).y, 1, 1.002F, run);
        ASSERT_BETWEEN(props_position(play, 2).z, -0.99F, -0.96F, run);
        play_end(play);
    }
}

TEST_CASE(support, a_stack_falls_when_its_lowest_box_is_snatched_away,
          a_box_falls_when_the_one_under_it_is_slid_out_past_a_ledge,
          a_stack_falls_when_its_support_is_pushed_or_knocked_off_the_table,
          what_lies_on_a_hatch_falls_when_it_opens,
          things_on_a_tray_neither_hinder_it_nor_shift_as_it_is_carried_about,
          things_stay_on_a_tray_that_is_tilted_a_little_and_slide_off_a_steep_one,
          a_laden_tray_stops_when_its_load_meets_a_shelf_overhead,
          things_in_a_drawer_ride_out_and_in_again_after_they_have_slept,
          things_in_a_drawer_that_is_slammed_or_pushed_by_a_finger_stay_in_it,
          a_thing_too_tall_for_the_cabinet_jams_the_drawer_until_it_is_pulled_back)
