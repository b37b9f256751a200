// What a hand takes, and what it leaves.
#include "tests/support/suite.h"
#include "tests/world/stories.h"

#define BOTTLE ((vec3){0, TABLE_TOP + 0.11F, -0.5F})

START_TEST(a_die_is_pinched_off_the_table) {
    for (int run = 0; run < 8; run++) {
        sketch plan = story_table();
        mesh_box(sketch_object(&plan, (vec3){0, TABLE_TOP, -0.5F}), (vec3){-0.0085F, 0, -0.0085F},
                 (vec3){0.0085F, 0.017F, 0.0085F});
        play *game = play_start(plan);
        game->random.state = run;
        actor *user = play_join(game);
        acted_hand *right = &user->hands[HAND_RIGHT];
        quat turn = quat_mul(quat_about((vec3){0, 1, 0}, 0.2F * (float)run),
                             quat_about((vec3){1, 0, 0}, -0.5F));
        vec3 wrist = vec_sub((vec3){0, TABLE_TOP + 0.009F, -0.5F},
                             quat_rotate(turn, (vec3){-0.024F, -0.074F, -0.106F}));
        *right = (acted_hand){.tracked = true,
                              .wrist = {vec_raise(wrist, 0.1F), turn},
                              .curl = {0.2F, 0.2F, 0.2F, 0.2F, 0.2F},
                              .noise = run & 1 ? 0.001F : 0};
        play_reach(game, right, wrist, 0.2F, 0.3F);
        play_reach(game, right, wrist, SKELETON_PINCH, 0.3F);
        play_reach(game, right, vec_raise(wrist, 0.2F), SKELETON_PINCH, 0.3F);
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_float_gt(play_object(game, 1).pose.position.y, TABLE_TOP + 0.15F);
        play_end(game);
    }
}

START_TEST(h4_an_open_hand_brushing_past_takes_nothing) {
    int touches = 0;
    for (int run = 0; run < 60; run++) {
        sketch plan = story_table();
        story_bottle(&plan, BOTTLE.x, BOTTLE.z, run & 1 ? 0.015F : 0.035F);
        play *game = play_start(plan);
        game->random.state = run;
        actor *user = play_join(game);
        hand_side side = run & 2 ? HAND_LEFT : HAND_RIGHT;
        vec3 way = vec_unit(vec_level(random_direction(&game->random)), (vec3){1, 0, 0});
        pose through = story_grip_around(side, vec_add(BOTTLE, random_point(&game->random, 0.04F)));
        acted_hand *brushing = &user->hands[side];
        *brushing = (acted_hand){.tracked = true,
                                 .wrist = {vec_mad(through.position, way, -0.2F), through.rotation},
                                 .noise = 0.002F};
        for (int i = -20; i <= 20; i++) {
            play_reach(game, brushing, vec_mad(through.position, way, 0.01F * (float)i), 0,
                       game->dt);
            touches += user->seen.hands[side].touching != 0;
        }
        ck_assert_int_eq(game->event_count, 0);
        ck_assert_uint_eq(world_object_changed(game->room, 1), 0);
        play_end(game);
    }
    ck_assert_int_gt(touches, 600);
}

START_TEST(h4_a_flat_palm_or_a_fist_pressed_on_an_object_takes_nothing) {
    for (int run = 0; run < 40; run++) {
        sketch plan = story_table();
        // A bottle to press on, or a pot to press into, whose walls oppose each other around a
        // fist.
        mesh_cylinder(sketch_object(&plan, (vec3){0, TABLE_TOP, -0.5F}), (vec3){0, 0, 0},
                      run & 2 ? 0.052F : 0.03F, 0.12F, 16, !(run & 2));
        play *game = play_start(plan);
        game->random.state = run;
        actor *user = play_join(game);
        float curl = (float)(run & 1);
        quat turn = quat_mul(quat_about((vec3){0, 1, 0}, (float)run),
                             quat_about((vec3){1, 0, 0}, run & 1 ? -1.4F : 0));
        vec3 wrist = vec_sub((vec3){0, TABLE_TOP + 0.08F, -0.5F},
                             quat_rotate(turn, (vec3){0, run & 1 ? -0.03F : 0, -0.08F}));
        acted_hand *right = &user->hands[HAND_RIGHT];
        *right = (acted_hand){
            .tracked = true, .wrist = {vec_raise(wrist, 0.25F), turn}, .noise = 0.002F};
        play_reach(game, right, right->wrist.position, curl, 0.2F); // The fist closes on the way.
        play_reach(game, right, wrist, curl, 0.3F);
        play_wait(game, 0.5F);
        ck_assert_uint_ne(user->seen.hands[HAND_RIGHT].touching, 0);
        ck_assert_int_eq(game->event_count, 0);
        play_end(game);
    }
}

TEST_CASE(grasping, a_die_is_pinched_off_the_table, h4_an_open_hand_brushing_past_takes_nothing,
          h4_a_flat_palm_or_a_fist_pressed_on_an_object_takes_nothing)
