// Recorded hands against scanned objects.
#include "collision/user.h"
#include "tests/grasps/grasps.h"
#include "tests/grasps/lifts.h"
#include "tests/grasps/recording.h"
#include "tests/recordings/data_folder.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

START_TEST(a_recorded_hand_that_touches_nothing_is_exactly_the_tracked_one) {
    static const char *const NAMES[] = {
        "quest_iwer_capture",    "leap_grab",      "leap_three-claps", "leap_rollAndPitchWithEntry",
        "leap_finger-tap-54fps", "poses_handy_js", "poses_handy_work", "poses_iwer"};
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-0.01F, -0.01F, -0.01F}, (vec3){0.01F, 0, 0.01F});
    for (size_t name = 0; name < sizeof NAMES / sizeof *NAMES; name++) {
        list frames;
        failure error;
        ck_assert_msg(recording_read(data_folder(), NAMES[name], &frames, &error), "%s",
                      error.message);
        scene *scene = builder_bake(&builder);
        user_state state;
        user_cache cache = {0};
        event_list events = {.count = 0};
        user_context user = {&state, &cache, {.baked = scene->baked}, &events, NULL};
        user_start(user, 1, false);
        for (const recorded_frame *frame = frames.items;
             frame < (recorded_frame *)frames.items + frames.count; frame++) {
            user_input input = {.dt = 0.011F,
                                .head = {{0, 1.6F, 0}, QUAT_IDENTITY},
                                .hands = {frame->hands[0], frame->hands[1]}};
            for (int i = 0; i < 2 * HAND_JOINTS; i++)
                input.hands[i % 2].joints[i / 2] =
                    vec_raise(vec_sub(input.hands[i % 2].joints[i / 2], frame->head), 1.6F);
            user_step(user, &input);
            avatar_view seen;
            user_show(&state, &user.collision, &seen);
            float worst = 0;
            for (int i = 0; i < 2 * HAND_JOINTS; i++)
                if (input.hands[i % 2].source == HAND_BARE)
                    worst = max_f(worst, vec_distance(seen.hands[i % 2].joints[i / 2],
                                                      input.hands[i % 2].joints[i / 2]));
            ck_assert_msg(worst < 1e-5F, "%s: a joint is off by %g m", NAMES[name], worst);
        }
        scene_free(scene);
        list_free(&frames);
    }
    builder_free(&builder);
}

START_TEST(a_short_run_of_the_grasp_suite_meets_its_targets) {
    static scores found;
    failure error;
    ck_assert_msg(grasps_run(data_folder(), 2, 1, &found, &error), "%s", error.message);
    ck_assert_uint_gt(found.total.closed, found.total.reaches / 2);
    const char *miss = grasps_miss(&found.total);
    if (miss)
        grasps_print(stdout, &found);
    ck_assert_msg(!miss, "%s", miss);
}

// The angle and the time of release are left to the whole suite, which reports them as missed.
START_TEST(real_hands_take_real_objects_and_keep_them_near_where_they_really_were) {
    lifts_score found[LIFTS_STYLES];
    failure error;
    ck_assert_msg(lifts_run(data_folder(), 1, 1, found, &error), "%s", error.message);
    unsigned played = 0;
    unsigned kept = 0;
    for (const lifts_score *sum = found; sum < found + LIFTS_STYLES; sum++) {
        played += sum->played;
        kept += sum->kept;
        ck_assert_float_le(sum->depth, 0.001F);
    }
    const lifts_score *plain = &found[LIFTS_AS_RECORDED];
    ck_assert_uint_gt(plain->played, 0);
    ck_assert_double_ge(grasps_percent(plain->kept, plain->played), 90);
    ck_assert_double_ge(grasps_percent(kept, played), 90);
    ck_assert_float_le(plain->distance, 0.015F);
}

TEST_CASE(hands, real_hands_take_real_objects_and_keep_them_near_where_they_really_were,
          a_recorded_hand_that_touches_nothing_is_exactly_the_tracked_one,
          a_short_run_of_the_grasp_suite_meets_its_targets)
