// Physical motion at changes of level: leaning is not stepping, and walking still is.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

// Around the spawn, the floor ends 0.3 m ahead. Beyond that is one at `level`, `depth` deep.
static scene_builder with_edge(float level, float depth) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-9, -4, -0.3F}, (vec3){9, 0, 5});
    mesh_box(&builder.statics, (vec3){-9, -4, -0.3F - depth}, (vec3){9, level, -0.3F});
    mesh_box(&builder.statics, (vec3){-9, -4, -9}, (vec3){9, fminf(level, 0), -0.3F - depth});
    return builder;
}

static void lean_to(play *play, test_user *user, vec3 head, float speed) {
    vec3 from = user->input.head.position;
    for (int part = 1; part <= 8; part++) {
        story_move_head(play, user, vec_lerp(from, head, (float)part / 8),
                        vec_distance(from, head) / 8 / fminf(speed, 2));
        ck_assert(user->rig.grounded && user->rig.fade == 0 && user->rig.epoch == 0);
        ck_assert_float_eq_tol(user->rig.origin.y, 0, 0.005F);
    }
    ck_assert_float_lt(vec_distance(user->seen.head.position, head), 0.005F);
}

START_TEST(leaning_over_a_drop_a_kerb_or_low_furniture_moves_nobody_up_or_down) {
    const float levels[] = {-3, -0.5F, -0.3F, -0.12F, 0.12F, 0.2F, 0.34F};
    for (int run = 0; run < 7 * PACES; run++) {
        test_user *user;
        float speed;
        play *play =
            story_at_pace(with_edge(levels[run % 7], run % 2 ? 0.5F : 2), run / 7, &user, &speed);
        float eyes = run % 3 ? 1.6F : 1.3F;
        lean_to(play, user, (vec3){0, eyes, -0.55F}, speed);
        lean_to(play, user, (vec3){0, eyes, -0.85F}, speed);
        play_wait(play, 1);
        // Still leaning, they shuffle along the edge.
        lean_to(play, user, (vec3){1.5F, eyes, -0.7F}, speed);
        play_wait(play, 0.5F);
        ck_assert_float_eq_tol(user->seen.feet.x, 1.5F, 0.15F);
        lean_to(play, user, (vec3){1.5F, 1.6F, 0}, speed);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){1.5F, 0, 0}), 1e-3F);
        play_end(play);
    }
}

START_TEST(whoever_walks_on_steps_up_or_down_or_falls) {
    const float levels[] = {-3, -0.3F, 0.12F, 0.34F};
    for (int run = 0; run < 4 * PACES; run++) {
        test_user *user;
        float speed;
        play *play = story_at_pace(with_edge(levels[run % 4], 5), run / 4, &user, &speed);
        story_move_head(play, user, (vec3){0, 1.6F, -1.2F}, 1.2F / fminf(speed, 2));
        play_wait(play, 1.2F);
        ck_assert_float_lt(vec_distance(user->seen.feet, (vec3){0, levels[run % 4], -1.2F}), 1e-3F);
        ck_assert(user->rig.fade == 0 && user->rig.epoch == 0);
        play_end(play);
    }
}

START_TEST(the_body_keeps_under_the_head_on_stairs_ramps_and_slats) {
    for (int run = 0; run < 4 * PACES; run++) {
        scene_builder builder = builder_empty();
        mesh_box(&builder.statics, (vec3){-3, -1, -0.3F}, (vec3){3, 0, 3});
        float rise = (float[]){0.17F, 0.25F, 0.2F, 0}[run % 4];
        for (int step = 0; step < 6 && run % 4 != 2; step++)
            mesh_box(&builder.statics, (vec3){-3, -1, -0.6F - 0.3F * (float)step},
                     (vec3){3, rise * (float)(step + 1),
                            -0.3F * (float)(step + 1) - (rise > 0 ? 0 : 0.07F)});
        if (run % 4 == 2)
            mesh_sheet(&builder.statics, (vec3){-3, 0, -0.3F}, (vec3){6, 0, 0},
                       (vec3){0, 6 * rise, -1.8F}, 1);
        mesh_box(&builder.statics, (vec3){-3, -1, -5}, (vec3){3, 6 * rise, -2.1F});
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 4, &user, &speed);
        for (int part = 1; part <= 40; part++) {
            float z = -0.13F * (float)(part <= 20 ? part : 40 - part);
            story_move_head(play, user, (vec3){0, 1.6F, z}, 0.13F / fminf(speed, 2));
            ck_assert_float_eq_tol(user->seen.feet.z, z, 0.02F);
        }
        ck_assert_float_eq_tol(user->seen.feet.y, 0, 1e-4F);
        play_end(play);
    }
}

TEST_CASE(leaning, leaning_over_a_drop_a_kerb_or_low_furniture_moves_nobody_up_or_down,
          whoever_walks_on_steps_up_or_down_or_falls,
          the_body_keeps_under_the_head_on_stairs_ramps_and_slats)
