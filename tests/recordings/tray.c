// Scanned objects, whose bases are neither flat nor closed, carried on a tray.
#include <stdio.h>

#include "tests/audit/throw_harness.h"
#include "tests/recordings/scans.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define BENCH ((vec3){0, 0.9F, -0.5F})

// The carrier is object 1, and everything is authored exactly on what is under it.
static play *start_laden(void) {
    static const char *const NAMES[] = {"ycb_mug.obj", "ycb_mustard_bottle.obj", "ycb_fork.obj",
                                        "ycb_dice.obj"};
    static const vec3 PLACES[] = {
        {-0.1F, 0, -0.08F}, {0.1F, 0, -0.08F}, {-0.05F, 0, 0.06F}, {0.1F, 0, 0.03F}};
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, (vec3){-1, 0.85F, -1}, (vec3){1, BENCH.y, -0.3F});
    mesh_box(builder_object(&builder, BENCH), (vec3){-0.2F, 0, -0.15F}, (vec3){0.2F, 0.01F, 0.18F});
    for (int i = 0; i < 4; i++)
        scans_add(&builder, NAMES[i], vec_raise(vec_add(BENCH, PLACES[i]), 0.01F));
    play *play = play_start(builder);
    // Brute force is too slow for scans at every step. The throws check them with an index.
    for (int i = 1; i <= 4; i++)
        play->builder.objects[i].mesh.count = 0;
    return play;
}

START_TEST(scans_ride_on_a_tray_that_is_lifted_slowly_and_carried) {
    play *play = start_laden();
    test_hand *right = &play_join(play)->hands[HAND_RIGHT];
    vec3 grip = vec_add(BENCH, (vec3){0.15F, 0.05F, 0.22F});
    *right = (test_hand){.tracked = true, .controller = true, .wrist = {grip, QUAT_IDENTITY}};
    double start = harness_clock();
    play_reach(play, right, grip, 1, 0.1F);
    play_reach(play, right, vec_raise(grip, 0.1F), 1, 2);
    ck_assert_float_eq_tol(play_object(play, 1).pose.position.y, BENCH.y + 0.1F, 0.003F);
    play_reach(play, right, vec_add(grip, (vec3){-0.5F, 0.3F, 0}), 1, 1);
    printf("a tick with four scans on a tray takes %.2f ms\n",
           1000 * (harness_clock() - start) / (double)world_tick(play->world));
    fflush(stdout);
    pose tray = play_object(play, 1).pose;
    ck_assert_float_lt(tray.position.x, -0.4F);
    for (uint32_t id = 2; id <= 5; id++)
        ck_assert_float_lt(vec_distance(pose_unapply(tray, play_object(play, id).pose.position),
                                        vec_sub(play->builder.objects[id - 1].at.position, BENCH)),
                           0.004F);
    play_end(play);
}

TEST_CASE(tray, scans_ride_on_a_tray_that_is_lifted_slowly_and_carried)
