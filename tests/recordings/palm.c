// Scanned objects on recorded open hands, with a tracker's noise.
#include <stdio.h>
#include <stdlib.h>

#include "collision/geometry/baked.h"
#include "tests/grasps/recording.h"
#include "tests/recordings/scans.h"
#include "tests/support/jitter.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "world/commands.h"

#define THING 1
enum { RUNS = 12 };

#define PALM ((vec3){0, 1.15F, -0.4F})

typedef struct {
    play *play;
    hand_side side;
    hand_input shape; // About the middle of the palm, which faces up.
    pose at;
    jitter noise;
} waiter;

static bool is_open(const hand_input *seen) {
    vec3 ahead = quat_rotate(skeleton_frame(seen->joints).rotation, (vec3){0, 0, -1});
    bool open = seen->source == HAND_BARE;
    for (int tip = skeleton_tip(FINGER_INDEX); open && tip < HAND_JOINTS; tip += 5)
        open = vec_dot(vec_unit(vec_sub(seen->joints[tip], seen->joints[tip - 3]), ahead), ahead) >
               0.8F;
    return open;
}

static void choose_hand(waiter *acting, const char *name, random_source *random) {
    list frames;
    failure error;
    ck_assert_msg(recording_read(getenv("HOLDFAST_TEST_DATA"), name, &frames, &error), "%s",
                  error.message);
    do {
        acting->side = random_bits(random) & 1;
        acting->shape = ((recorded_frame *)frames.items)[random_bits(random) % frames.count]
                            .hands[acting->side];
    } while (!is_open(&acting->shape));
    list_free(&frames);
    vec3 *joints = acting->shape.joints;
    pose palm = {vec_lerp(joints[10], joints[11], 0.8F), skeleton_frame(joints).rotation};
    quat up = quat_about((vec3){0, 0, 1}, acting->side == HAND_RIGHT ? VEC_PI : 0);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        joints[joint] = quat_rotate(up, pose_unapply(palm, joints[joint]));
    acting->shape.has_radii = false; // Each step is checked with the model's.
}

static vec3 middle_of(const waiter *acting) {
    return pose_apply(play_object(acting->play, THING).pose,
                      baked_shape(acting->play->scene->baked, 0)->centre);
}

// Moves the hand evenly, and returns the length of the object's path.
static float move_to(waiter *acting, pose to, float seconds) {
    hand_input *input = &acting->play->users->input.hands[acting->side];
    float path = 0;
    for (int left = (int)(seconds / acting->play->dt); left > 0; left--) {
        acting->at = (pose){vec_lerp(acting->at.position, to.position, 1 / (float)left),
                            quat_blend(acting->at.rotation, to.rotation, 1 / (float)left)};
        *input = acting->shape;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            input->joints[joint] = pose_apply(acting->at, input->joints[joint]);
        jitter_add(&acting->noise, input->joints, HAND_JOINTS, acting->play->dt);
        vec3 before = middle_of(acting);
        play_step(acting->play);
        path += vec_distance(middle_of(acting), before);
    }
    return path;
}

static waiter start_under(const char *scan, int run) {
    static const char *const NAMES[] = {
        "quest_iwer_capture", "leap_grab",      "leap_rollAndPitchWithEntry",
        "leap_three-claps",   "poses_handy_js", "poses_handy_work"};
    scene_builder builder = builder_with_floor();
    scans_add(&builder, scan, (vec3){2, 0, 0});
    waiter acting = {.play = play_start(builder),
                     .at = {PALM, QUAT_IDENTITY},
                     .noise = {.random = {(uint64_t)run},
                               .deviation = JITTER_DEVIATION,
                               .memory = run / 6 % 2 ? JITTER_WANDER : 0}};
    acting.play->builder.objects[0].mesh.count =
        0; // Brute force is too slow for a scan at every step.
    acting.play->dt = 1 / (float[]){30, 60, 72, 90, 120}[run % 5];
    choose_hand(&acting, NAMES[run % 6], &acting.noise.random);
    play_join(acting.play)->own_joints = true;
    move_to(&acting, acting.at, 0.1F);
    command_move(acting.play->world, THING,
                 &(object_placement){.position = {PALM.x, PALM.y + 0.03F, PALM.z}, .falls = true});
    return acting;
}

static bool is_aloft(const waiter *acting) {
    return middle_of(acting).y > acting->at.position.y - 0.02F;
}

START_TEST(scans_lie_still_on_recorded_hands_are_carried_and_are_tipped_off) {
    static const char *const SCANS[] = {"ycb_dice.obj", "ycb_fork.obj", "ycb_mug.obj",
                                        "ycb_plate.obj"};
    for (size_t scan = 0; scan < sizeof SCANS / sizeof *SCANS; scan++) {
        int stayed = 0;
        int carried = 0;
        int tipped = 0;
        float path = 0;
        for (int run = 0; run < RUNS; run++) {
            waiter acting = start_under(SCANS[scan], run);
            move_to(&acting, acting.at, 3);
            if (is_aloft(&acting)) {
                stayed++;
                path += move_to(&acting, acting.at, 10);
                acting.play->users->input.move_z = -1.4F;
                move_to(&acting,
                        (pose){vec_add(PALM, (vec3){0.3F, 0.25F, 0}),
                               quat_about((vec3){0, 1, 0}, -0.6F)},
                        1);
                acting.play->users->input.move_z = 0;
                move_to(&acting, acting.at, 1);
                carried += is_aloft(&acting);
                move_to(&acting,
                        (pose){acting.at.position, quat_about((vec3){0, 0, 1}, run & 1 ? 2 : -2)},
                        1);
                move_to(&acting, acting.at, 1);
                tipped += middle_of(&acting).y < 0.5F;
            }
            play_end(acting.play);
        }
        printf(
            "%s: %d of %d stayed, and moved %.2f mm a second; %d were carried, and %d tipped off\n",
            SCANS[scan], stayed, RUNS, 100 * path / (float)stayed, carried, tipped);
        fflush(stdout);
        ck_assert_int_ge(stayed, RUNS * 9 / 10);
        ck_assert_float_lt(path / (float)stayed, 0.002F);
        ck_assert_int_eq(carried, stayed);
        ck_assert_int_ge(tipped, stayed * 9 / 10);
    }
}

TEST_CASE(palm, scans_lie_still_on_recorded_hands_are_carried_and_are_tipped_off)
