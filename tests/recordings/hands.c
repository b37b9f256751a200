// Recorded hands against scanned objects.
#include <math.h>

#include "collision/user.h"
#include "tests/recordings/outside.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define TABLE_TOP 0.9F
#define NOISE 0.002F
enum { THUMB_TIP = 4, INDEX_KNUCKLE = 6, INDEX_TIP = 9, LITTLE_KNUCKLE = 21, DIRECTIONS = 4 };

START_TEST(a_recorded_hand_that_touches_nothing_is_exactly_the_tracked_one) {
    static const char *const NAMES[] = {
        "quest_iwer_capture.json",    "leap_grab.json",
        "leap_three-claps.json",      "leap_rollAndPitchWithEntry.json",
        "leap_finger-tap-54fps.json", "poses_handy_js.json",
        "poses_handy_work.json",      "poses_iwer.json"};
    sketch plan = sketch_empty();
    mesh_box(&plan.statics, (vec3){-0.01F, -0.01F, -0.01F}, (vec3){0.01F, 0, 0.01F});
    for (size_t name = 0; name < sizeof NAMES / sizeof *NAMES; name++) {
        list frames = outside_recording(NAMES[name]);
        scene *loaded = sketch_bake(&plan);
        user_state state;
        user_cache cache = {0};
        event_list events = {.count = 0};
        user_context user = {&state, &cache, {.baked = loaded->baked}, &events, NULL};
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
            user_show(&state, &seen);
            float worst = 0;
            for (int i = 0; i < 2 * HAND_JOINTS; i++)
                if (input.hands[i % 2].source == HAND_BARE)
                    worst = max_f(worst, vec_distance(seen.hands[i % 2].joints[i / 2],
                                                      input.hands[i % 2].joints[i / 2]));
            ck_assert_msg(worst < 1e-5F, "%s: a joint is off by %g m", NAMES[name], worst);
        }
        scene_free(loaded);
        list_free(&frames);
    }
    sketch_free(&plan);
}

// A recording of a right hand that closes and opens, and an object for it to take.
typedef struct {
    const char *object, *recording;
    int open, closed, reopened; // Frames.
    int fitted;                 // The frame in which the hand is as wide as the object.
    float height;               // Of the grip above the table.
    bool from_above;            // A pinch from above, or a wrap from the side with the thumb up.
    float yaw_step;             // Between the directions tried.
} reach;

typedef struct {
    play *game;
    actor *user;
    const recorded_frame *frames;
    pose place; // Of the recording, in the scene.
} replay;

// Puts the point between thumb and index finger at `grip`.
static pose place_for(const reach *plan, const vec3 *joints, vec3 grip, float yaw) {
    vec3 between = vec_lerp(joints[THUMB_TIP], joints[INDEX_TIP], 0.5F);
    vec3 across = vec_unit(vec_sub(joints[INDEX_TIP], joints[THUMB_TIP]), between);
    vec3 up = plan->from_above ? vec_sub(joints[INDEX_KNUCKLE], between)
                               : vec_sub(joints[INDEX_KNUCKLE], joints[LITTLE_KNUCKLE]);
    up = vec_unit(vec_mad(up, across, -vec_dot(up, across)), up);
    quat level = quat_inverse(quat_from_axes(vec_cross(up, across), up, across));
    quat turn = quat_mul(quat_about((vec3){0, 1, 0}, yaw), level);
    return (pose){vec_sub(grip, quat_rotate(turn, between)), turn};
}

static void show_frame(replay *scene_of, int frame, vec3 offset) {
    hand_input *right = &scene_of->user->input.hands[HAND_RIGHT];
    *right = scene_of->frames[frame].hands[HAND_RIGHT];
    for (vec3 *joint = right->joints; joint < right->joints + HAND_JOINTS; joint++)
        *joint = vec_add(vec_add(pose_apply(scene_of->place, *joint), offset),
                         random_point(&scene_of->game->random, NOISE));
    play_step(scene_of->game);
}

static void take_carry_and_release(const reach *plan, const list *frames, int direction) {
    sketch table = sketch_with_floor();
    mesh_sheet(&table.statics, (vec3){-1, TABLE_TOP, -0.3F}, (vec3){2, 0, 0}, (vec3){0, 0, -1}, 1);
    outside_object(plan->object, true, sketch_object(&table, (vec3){0, TABLE_TOP, -0.6F}));
    replay act = {.game = play_start(table), .frames = frames->items};
    act.game->dt = 1.0F / 30;
    act.game->random.state = direction;
    act.game->objects_may_overtake = true; // Too slow for every step; checked below instead.
    act.user = play_join(act.game);
    act.user->own_joints = true;
    const vec3 *fitted = act.frames[plan->fitted].hands[HAND_RIGHT].joints;
    act.place = place_for(plan, fitted, (vec3){0, TABLE_TOP + plan->height, -0.6F},
                          plan->yaw_step * (float)direction);

    vec3 back = vec_sub(pose_apply(act.place, fitted[INDEX_KNUCKLE]),
                        (vec3){0, TABLE_TOP + plan->height, -0.6F});
    for (int step = 10; step >= 0; step--)
        show_frame(&act, plan->open, vec_scale(back, 0.15F * (float)step));
    for (int frame = plan->open; frame < plan->closed; frame += 3)
        show_frame(&act, frame, (vec3){0, 0, 0});
    const hand_view *seen = &act.user->seen.hands[HAND_RIGHT];
    ck_assert_msg(seen->holding == 1, "%s is not held by %s from direction %d", plan->object,
                  plan->recording, direction);
    ck_assert_double_gt(play_hand_gap(act.game, seen, 1), -0.001);

    for (int step = 1; step <= 15; step++)
        show_frame(&act, plan->closed, (vec3){0, 0.02F * (float)step, 0});
    ck_assert_float_gt(play_object(act.game, 1).pose.position.y, TABLE_TOP + 0.25F);
    ck_assert_double_gt(play_hand_gap(act.game, seen, 1), -0.001);
    for (int frame = plan->closed; frame < plan->reopened; frame += 3)
        show_frame(&act, frame, (vec3){0, 0.3F, 0});
    ck_assert_int_eq(act.game->event_count, 2);
    ck_assert_int_eq(play_count(act.game, EVENT_RELEASE, REASON_OPENED), 1);
    play_end(act.game);
}

START_TEST(recorded_hands_take_carry_and_release_scanned_objects) {
    static const reach REACHES[] = {
        {"ycb_dice.obj", "leap_pinch-57fps.json", 12, 60, 120, 33, 0.011F, true, 0.9F},
        {"ycb_dice.obj", "leap_pinch.json", 0, 190, 300, 119, 0.011F, true, 1.3F},
        {"ycb_fork.obj", "leap_pinch-57fps.json", 12, 60, 120, 36, 0.012F, true, VEC_PI},
        {"ycb_mustard_bottle.obj", "leap_grab.json", 0, 80, 160, 27, 0.11F, false, VEC_PI},
        {"ycb_hammer.obj", "leap_grab.json", 0, 80, 160, 40, 0.02F, true, VEC_PI}};
    for (const reach *plan = REACHES; plan < REACHES + sizeof REACHES / sizeof *REACHES; plan++) {
        list frames = outside_recording(plan->recording);
        for (int direction = 0; direction < DIRECTIONS; direction++)
            take_carry_and_release(plan, &frames, direction);
        list_free(&frames);
    }
}

TEST_CASE(hands, a_recorded_hand_that_touches_nothing_is_exactly_the_tracked_one,
          recorded_hands_take_carry_and_release_scanned_objects)
