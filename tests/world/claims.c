// What a client may claim of speed, reach and time.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

// Claims 100 m/s or more for two seconds, and returns how far that got the feet.
static float claim(play *play, test_user *user, float stick, float head, vec3 way) {
    const walk_settings *walk = &play->builder.walk;
    for (int left = (int)roundf(2 / play->dt); left > 0; left--) {
        vec3 before = user->seen.feet;
        user->input.head.position = vec_mad(user->input.head.position, way, head * play->dt);
        test_hand *thrown = &user->hands[HAND_LEFT];
        thrown->wrist.position = vec_mad(thrown->wrist.position, vec_raise(way, 1), 100 * play->dt);
        play_walk(play, user, way.x * stick, way.z * stick, play->dt);
        vec3 eyes = user->seen.head.position;
        ck_assert_float_le(vec_distance(before, user->seen.feet), walk->speed * play->dt + 1e-4F);
        ck_assert_float_le(vec_length(vec_level(vec_sub(eyes, user->seen.feet))), 0.7001F);
        ck_assert_float_le(vec_distance(user->seen.hands[HAND_LEFT].joints[0], eyes),
                           walk->reach + 0.001F);
    }
    return vec_length(user->seen.feet);
}

START_TEST(stick_head_and_hand_are_held_to_the_speed_and_reach_of_the_scene) {
    const float claims[][2] = {{100, 0}, {0, 100}, {100, 100}, {1e6F, 0.5F}};
    for (int run = 0; run < 32; run++) {
        scene_builder builder = builder_with_floor();
        builder.walk.speed = run & 16 ? 1.5F : 5;
        builder.walk.reach = run & 16 ? 0.9F : 1.5F;
        test_user *user;
        float speed;
        play *play = story_at_pace(builder, run / 4 % 4, &user, &speed);
        user->hands[HAND_LEFT].tracked = true;
        user->hands[HAND_LEFT].wrist.position = (vec3){0, 1.2F, -0.3F};
        float gone =
            claim(play, user, claims[run % 4][0], claims[run % 4][1], story_heading((float)run));
        ck_assert_float_eq_tol(gone, 2 * builder.walk.speed, 0.02F);
        play_end(play);
    }
}

START_TEST(time_sent_faster_than_it_passes_gains_one_second_and_six_percent) {
    const float step_times[] = {0, 1.0F / 90, 0.1F, 60};
    for (int run = 0; run < 4; run++) {
        play *play = play_start(builder_with_floor());
        test_user *user = play_join(play);
        user->silent = true;
        user_input input = user->input;
        input.dt = step_times[run];
        input.move_x = 100;
        for (int tick = 0; tick < 4 * 60; tick++) {
            for (int burst = 0; burst < 10; burst++) {
                input.seq++;
                world_submit(play->world, user->id, &input);
            }
            play_step(play);
        }
        float seconds = user->seen.feet.x / 5;
        ck_assert(seconds > 4.9F && seconds <= 1 + 4 * 1.06F);
        play_end(play);
    }
}

START_TEST(inputs_are_paid_for_with_time_and_a_flood_is_refused) {
    play *play = play_start(builder_with_floor());
    test_user *user = play_join(play);
    user->silent = true;
    play_wait(play, 60);
    user_input input = user->input;
    ck_assert_int_eq(world_submit(play->world, user->id, &input), INPUT_OUT_OF_ORDER);
    input.dt = 0.1F;
    int queued = 0;
    for (input.seq++; world_submit(play->world, user->id, &input) == INPUT_QUEUED; input.seq++)
        queued++;
    // 15 s of credit, and five waiting; 0.1F is a little over 0.1.
    ck_assert_int_eq(queued, 199);
    play_step(play);
    ck_assert_uint_eq(user->rig.seq, 1 + 10);
    play_wait(play, 2);
    ck_assert_uint_eq(user->rig.seq, 1 + 171);
    play_end(play);
}

START_TEST(repeats_of_a_refusal_raise_five_events_a_second_and_hide_no_other) {
    for (int run = 0; run < 3; run++) {
        play *play = play_start(builder_with_floor());
        test_user *user = play_join(play);
        play->dt = (float[]){1.0F / 240, 1.0F / 90, 1.0F / 60}[run];
        int steps = (int)roundf(4 / play->dt);
        for (int step = 0; step < steps; step++)
            story_teleport(play, user, (vec3){step == 5 ? 1 : 900, step == 5 ? 3 : 0, 0}, 0);
        int repeats = play_count(play, EVENT_REFUSED, REASON_RANGE);
        ck_assert(repeats >= 18 && repeats <= 20);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_NO_FLOOR), 1);
        play_end(play);
    }
}

TEST_CASE(claims, repeats_of_a_refusal_raise_five_events_a_second_and_hide_no_other,
          stick_head_and_hand_are_held_to_the_speed_and_reach_of_the_scene,
          time_sent_faster_than_it_passes_gains_one_second_and_six_percent,
          inputs_are_paid_for_with_time_and_a_flood_is_refused)
