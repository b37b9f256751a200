// Tools, doors and fingers pushing loose objects.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

static const float SPEEDS[] = {0.03F, 0.1F, 0.5F, 2};

START_TEST(a_tool_pushes_a_row_of_boxes_along_at_any_speed) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = story_table();
        props_box(&builder, (vec3){-0.2F, TABLE_TOP + 0.01F, -0.5F}, (vec3){0.2F, 0.03F, 0.12F});
        uint32_t count = 1 + run / 4;
        for (uint32_t i = 0; i < count; i++)
            props_box(&builder, (vec3){0.1F * (float)i - 0.03F, TABLE_TOP, -0.5F},
                      (vec3){0.1F, 0.06F, 0.1F});
        play *play = props_start(builder, run);
        float speed = SPEEDS[run % 4];
        props_take(play, 1, (vec3){-0.28F, TABLE_TOP + 0.08F, -0.45F});
        props_move(play, (vec3){0.12F, 0, 0}, speed);
        play_wait(play, 1);
        ASSERT_BETWEEN(props_position(play, 1).x, -0.095F, -0.07F, run);
        // Only a fast push sends them on beyond the tool.
        float coast = 0.01F + 1.5F * speed * speed / (2 * 0.7F * 9.81F);
        for (uint32_t i = 0; i < count; i++)
            ASSERT_BETWEEN(props_position(play, 2 + i).x - 0.1F * (float)i, 0.055F, 0.08F + coast,
                           run);
        props_drop(play);
        props_settle(play);
        play_end(play);
    }
}

START_TEST(a_swung_door_sweeps_boxes_aside_at_any_speed) {
    for (int run = 0; run < 9; run++) {
        vec3 hinge = {-0.45F, 0, -0.6F};
        scene_builder builder = builder_with_floor();
        mesh_sheet(builder_object(&builder, hinge), (vec3){0, 0.01F, 0}, (vec3){0.9F, 0, 0},
                   (vec3){0, 2, 0}, 1);
        props_joint(&builder, JOINT_HINGE, (vec3){0, 1, 0}, 0, 100);
        props_box(&builder, (vec3){0.2F, 0, -0.8F}, (vec3){0.15F, 0.1F, 0.15F});
        props_box(&builder, (vec3){-0.1F, 0, -0.8F}, (vec3){0.1F, 0.05F, 0.1F});
        builder.objects[1].mass = run & 1 ? 4 : 0.3;
        play *play = props_start(builder, run);
        test_hand *right = props_take(play, 1, (vec3){0.3F, 1.2F, -0.55F});
        vec3 arm = vec_sub(right->wrist.position, hinge);
        int steps = (int)((float[]){5, 1.5F, 0.4F}[run / 3] / play->dt);
        for (int i = 1; i <= steps; i++) {
            quat turn = quat_about((vec3){0, 1, 0}, (float)i / (float)steps);
            right->wrist = (pose){vec_add(hinge, quat_rotate(turn, arm)), turn};
            play_step(play);
        }
        play_wait(play, 0.5F);
        ASSERT_BETWEEN(play_object(play, 1).value, 0.93F, 1.02F, run);
        props_drop(play);
        props_settle(play);
        for (uint32_t id = 2; id <= 3; id++)
            ASSERT_BETWEEN(pose_unapply(play_object(play, 1).pose, props_position(play, id)).z, -2,
                           0, run);
        play_end(play);
    }
}

// A flat hand points down at a box on the table, at this height, with its fingertips 2 cm short of
// it.
static play *start_pointing(scene_builder builder, vec3 size, bool push, float height, int run) {
    props_box(&builder, (vec3){0, TABLE_TOP, -0.5F - size.z / 2}, size);
    builder.objects[0].push = push;
    play *play = props_start(builder, run);
    test_hand *right = &play->users->hands[HAND_RIGHT];
    *right = (test_hand){.tracked = true,
                         .wrist.rotation = quat_about((vec3){1, 0, 0}, -0.6F),
                         .noise = run & 1 ? 0.002F : 0};
    vec3 joints[HAND_JOINTS];
    play_tracked_joints(right, HAND_RIGHT, joints);
    right->wrist.position =
        vec_sub((vec3){0, TABLE_TOP + height, -0.473F}, joints[skeleton_tip(FINGER_INDEX + 1)]);
    play_wait(play, 0.2F);
    return play;
}

START_TEST(fingers_push_only_what_is_pushable) {
    for (int run = 0; run < 16; run++) {
        bool push = run < 12;
        float speed = SPEEDS[run < 12 ? run / 3 : run % 4];
        play *play = start_pointing(story_table(), (vec3){0.2F, 0.08F, 0.12F}, push, 0.04F, run);
        props_move(play, (vec3){0, 0, -0.12F}, speed);
        play_wait(play, 1);
        props_settle(play);
        if (push)
            ASSERT_BETWEEN(-0.56F - props_position(play, 1).z, 0.08F, 0.115F + speed * speed / 10,
                           run);
        else
            ck_assert_uint_eq(world_objects_changed(play->world), 0);
        play_end(play);
    }
}

START_TEST(a_finger_tips_a_tall_box_over_by_its_top_and_slides_it_by_its_foot) {
    for (int run = 0; run < 6; run++) {
        bool high = run >= 3;
        play *play = start_pointing(story_table(), (vec3){0.2F, 0.25F, 0.08F}, true,
                                    high ? 0.22F : 0.035F, run);
        props_move(play, (vec3){0, 0, -0.15F}, 0.15F);
        props_settle(play);
        ASSERT_BETWEEN(props_upright(play, 1), high ? -0.1F : 0.99F, high ? 0.1F : 1.01F, run);
        play_end(play);
    }
}

START_TEST(a_finger_that_pins_a_box_to_a_thin_wall_lets_it_sleep_there) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, (vec3){-1, 0, -0.65F}, (vec3){2, 0, 0}, (vec3){0, 2, 0}, 1);
        play *play =
            start_pointing(builder, (vec3){0.2F, 0.08F, run & 2 ? 0.1F : 0.05F}, true, 0.04F, run);
        props_move(play, (vec3){0, 0, -0.2F}, run & 4 ? 3 : 0.2F);
        play_wait(play, 3);
        ASSERT_BETWEEN(play_hand_gap(play, &play->users->seen.hands[HAND_RIGHT], 1), -0.001, 0.004,
                       run);
        for (int i = 0; i < 60; i++) {
            play_step(play);
            ck_assert_msg(world_at_rest(play->world), "it is awake in run %d", run);
        }
        ASSERT_BETWEEN(props_position(play, 1).z, -0.65F, -0.58F, run);
        play_end(play);
    }
}

START_TEST(a_trembling_finger_that_rests_on_a_box_neither_walks_it_nor_keeps_it_awake) {
    for (int run = 0; run < 6; run++) {
        play *play = start_pointing(story_table(), (vec3){0.2F, 0.08F, 0.12F}, true, 0.11F, run);
        play->users->hands[HAND_RIGHT].noise = 0.002F;
        props_move(play, (vec3){0, 0, -0.08F}, 0.3F);
        props_move(play, (vec3){0, -0.024F - 0.001F * (float)(run * run), 0}, 0.1F);
        play_wait(play, 1.5F);
        ck_assert_uint_ne(play->users->seen.hands[HAND_RIGHT].touching, 0);
        int awake = 0;
        for (int i = 0; i < 120; i++) {
            play_step(play);
            awake += !world_at_rest(play->world);
        }
        ASSERT_BETWEEN(awake, 0, 0, run);
        ASSERT_BETWEEN(vec_distance(props_position(play, 1), (vec3){0, TABLE_TOP, -0.56F}), 0,
                       0.003F, run);
        play_end(play);
    }
}

START_TEST(a_thing_with_push_can_still_be_picked_up) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = story_table();
        story_bottle(&builder, 0, -0.5F, run & 1 ? 0.025F : 0.035F);
        builder.objects[0].push = true;
        play *play = props_start(builder, run);
        story_take(play, play->users, HAND_RIGHT, (vec3){0, TABLE_TOP + 0.11F, -0.5F}, 1);
        ASSERT_BETWEEN(props_upright(play, 1), 0.95F, 1.01F, run);
        play_end(play);
    }
}

START_TEST(neither_a_tool_nor_a_finger_knocks_a_thing_out_of_its_socket) {
    for (int run = 0; run < 4; run++) {
        scene_builder builder = story_table();
        builder.sockets[builder.socket_count++].position = (vec3){0, TABLE_TOP, -0.55F};
        builder.sockets[0].radius = 0.05F;
        props_box(&builder, (vec3){0, TABLE_TOP, -0.55F}, (vec3){0.1F, 0.1F, 0.1F});
        builder.objects[0].push = true;
        props_box(&builder, (vec3){0.3F, TABLE_TOP + 0.02F, -0.55F}, (vec3){0.2F, 0.03F, 0.03F});
        play *play = props_start(builder, run);
        props_take(play, 2, (vec3){0.38F, TABLE_TOP + 0.08F, -0.52F});
        props_move(play, (vec3){-0.3F, 0, 0}, SPEEDS[run] * 4);
        props_drop(play);
        play->users->hands[HAND_RIGHT] =
            (test_hand){.tracked = true, .wrist = {{0, TABLE_TOP + 0.05F, -0.25F}, QUAT_IDENTITY}};
        props_move(play, (vec3){0, 0, -0.15F}, SPEEDS[run] * 4);
        play_step(play); // The fastest hand glances off, and comes to rest in the next step.
        ck_assert_uint_ne(play->users->seen.hands[HAND_RIGHT].touching, 0);
        props_settle(play);
        ck_assert_uint_eq(play_object(play, 1).socket, 1);
        ck_assert_uint_eq(world_object_changed(play->world, 1), 0);
        play_end(play);
    }
}

TEST_CASE(pushes, a_tool_pushes_a_row_of_boxes_along_at_any_speed,
          a_swung_door_sweeps_boxes_aside_at_any_speed, fingers_push_only_what_is_pushable,
          a_finger_tips_a_tall_box_over_by_its_top_and_slides_it_by_its_foot,
          a_finger_that_pins_a_box_to_a_thin_wall_lets_it_sleep_there,
          a_trembling_finger_that_rests_on_a_box_neither_walks_it_nor_keeps_it_awake,
          a_thing_with_push_can_still_be_picked_up,
          neither_a_tool_nor_a_finger_knocks_a_thing_out_of_its_socket)
