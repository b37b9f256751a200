// Outstretched fingers that are pressed on something firm. Every step also checks that no link
// sinks into anything (play.h).
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/props.h"

#define UP ((vec3){0, 1, 0})

// A place on a surface, whose +Y is the normal.
static const pose ON_TABLE = {{0, TABLE_TOP, -0.6F}, {0, 0, 0, 1}};
static const pose ON_WALL = {{0, 1.3F, -0.55F}, {0.70710678F, 0, 0, 0.70710678F}};

static float height_over(pose at, const vec3 *joints, int joint) {
    return pose_unapply(at, joints[joint]).y - skeleton_radius(joint);
}

// Of the wrist, the knuckles and the joints between them.
static float palm_height(pose at, const vec3 *joints) {
    float lowest = height_over(at, joints, 0);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        for (int joint = skeleton_root(finger); joint <= skeleton_tip(finger) - 3; joint++)
            lowest = min_f(lowest, height_over(at, joints, joint));
    return lowest;
}

// The hand as the server poses it, with no noise.
static void tracked_joints(const model_hand *model, vec3 joints[HAND_JOINTS]) {
    test_hand posed = model->acted;
    if (!posed.controller) {
        model_hand_joints(model, joints);
        return;
    }
    posed.wrist = skeleton_wrist_for_grip(model->side, posed.wrist);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        posed.curl[finger] = 0.1F + 0.9F * model->acted.curl[FINGER_INDEX];
    play_tracked_joints(&posed, model->side, joints);
}

// Moves the tracked palm along the normal to this height.
static void press_to(model_hand *model, pose at, float height, float seconds) {
    vec3 joints[HAND_JOINTS];
    tracked_joints(model, joints);
    vec3 to = vec_mad(model->acted.wrist.position, quat_rotate(at.rotation, UP),
                      height - palm_height(at, joints));
    model_hand_reach(model, to, model->acted.curl[FINGER_INDEX], seconds);
    model_hand_wait(model, 0.15F);
}

// Holds the hand over the place, palm toward it, with the fingers pitched down and rolled.
static void hover(model_hand *model, pose at, float pitch, float roll, float curl) {
    quat turn = quat_mul(quat_about((vec3){1, 0, 0}, -pitch), quat_about((vec3){0, 0, 1}, roll));
    pose wrist = pose_compose(at, (pose){{0, 0.22F, 0.08F}, turn});
    if (model->acted.controller)
        wrist =
            pose_compose(wrist, pose_relative(skeleton_wrist_for_grip(model->side, POSE_IDENTITY),
                                              POSE_IDENTITY));
    model->acted.wrist = wrist;
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        model->acted.curl[finger] = curl;
    model_hand_wait(model, 0.1F);
}

static void assert_human(const model_hand *model, int run) {
    vec3 tracked[HAND_JOINTS];
    tracked_joints(model, tracked);
    const vec3 *seen = model_hand_seen(model)->joints;
    for (int joint = 1; model->noise.deviation == 0 && joint < HAND_JOINTS; joint++) {
        int parent = skeleton_parent(joint);
        ASSERT_BETWEEN(vec_distance(seen[joint], seen[parent]) /
                           vec_distance(tracked[joint], tracked[parent]),
                       0.98, 1.02, run);
    }
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        const vec3 *knuckle = seen + skeleton_root(finger) + 1;
        float cosine = vec_dot(vec_unit(vec_sub(knuckle[0], knuckle[-1]), UP),
                               vec_unit(vec_sub(knuckle[1], knuckle[0]), UP));
        ASSERT_BETWEEN(cosine, cosf(1.25F), 1.001, run);
    }
}

static int count_moves(model_hand *model, int steps) {
    int moves = 0;
    for (int i = 0; i < steps; i++) {
        hand_view before = *model_hand_seen(model);
        model_hand_step(model);
        bool moved = false;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            moved |= !vec_equal(model_hand_seen(model)->joints[joint], before.joints[joint]);
        moves += moved;
    }
    return moves;
}

// A table, a wall, the top of a crate, or a door that is shut.
static scene_builder firm_surface(int kind, pose *at) {
    scene_builder builder = kind == 0 ? story_table() : builder_with_floor();
    *at = kind & 1 ? ON_WALL : ON_TABLE;
    if (kind == 1)
        mesh_sheet(&builder.statics, (vec3){-1, 0, -0.55F}, (vec3){2, 0, 0}, (vec3){0, 2, 0}, 5);
    if (kind == 2)
        props_box(&builder, (vec3){0, 0, -0.6F}, (vec3){0.6F, TABLE_TOP, 0.5F});
    if (kind == 3) {
        mesh_box(builder_object(&builder, (vec3){-0.5F, 0, -0.55F}), (vec3){0, 0, -0.04F},
                 (vec3){0.9F, 2, 0});
        props_joint(&builder, JOINT_HINGE, (vec3){0, -1, 0}, 0, 90);
    }
    return builder;
}

START_TEST(outstretched_fingers_lie_flat_and_let_the_palm_come_down) {
    int moves = 0;
    enum { RUNS = 140, STEPS = 60 };
    for (int run = 0; run < RUNS; run++) {
        pose at;
        model_hand model = model_hand_start(firm_surface(run / 2 % 4, &at), run);
        random_source *random = &model.play->random;
        model.acted.controller = run % 11 < 3;
        model.noise.deviation *= model.acted.controller ? 0.25F : 1;
        float pitch = random_between(random, 0, 0.8F);
        float curl = random_between(random, 0, 0.3F - 0.3F * pitch);
        hover(&model, at, pitch, random_between(random, -0.25F, 0.25F), curl);
        const vec3 *seen = model_hand_seen(&model)->joints;
        float noise = 3 * model.noise.deviation;

        press_to(&model, at, 0.025F, run & 8 ? 0.1F : 0.8F);
        ASSERT_BETWEEN(palm_height(at, seen), 0.021F - noise, 0.029F + noise, run);
        assert_human(&model, run);
        moves += count_moves(&model, STEPS);

        press_to(&model, at, -0.03F, 0.3F);
        ASSERT_BETWEEN(palm_height(at, seen), 0, 0.003F + noise, run);
        for (int joint = MIDDLE_KNUCKLE; joint <= MIDDLE_TIP; joint++)
            ASSERT_BETWEEN(height_over(at, seen, joint), 0, 0.022F + noise, run);
        assert_human(&model, run);
        moves += count_moves(&model, STEPS);

        model.noise.deviation = 0;
        press_to(&model, at, 0.15F, 0.3F);
        vec3 tracked[HAND_JOINTS];
        tracked_joints(&model, tracked);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            ASSERT_BETWEEN(vec_distance(seen[joint], tracked[joint]), 0, 1e-4, run);
        ck_assert_int_eq(play_count(model.play, EVENT_GRAB, REASON_NONE), 0);
        play_end(model.play);
    }
    ASSERT_BETWEEN(moves / (2.0 * RUNS * STEPS), 0, 0.025, 0);
}

START_TEST(a_finger_that_is_poked_straight_in_stops_the_hand) {
    for (int run = 0; run < 30; run++) {
        pose at;
        model_hand model = model_hand_start(firm_surface(run / 2 % 4, &at), run);
        hover(&model, at, VEC_PI / 2 - 0.05F * (float)(run % 4), 0, 1);
        model.acted.curl[FINGER_INDEX] = 0;
        for (int i = 0; i < 40; i++) {
            model.acted.wrist.position =
                vec_mad(model.acted.wrist.position, quat_rotate(at.rotation, UP), -0.003F);
            model_hand_step(&model);
        }
        const vec3 *seen = model_hand_seen(&model)->joints;
        ASSERT_BETWEEN(height_over(at, seen, INDEX_TIP), 0, 0.002F + 2 * model.noise.deviation,
                       run);
        ASSERT_BETWEEN(height_over(at, seen, INDEX_TIP - 3), 0.065F * model.size, 1, run);
        play_end(model.play);
    }
}

START_TEST(a_flat_hand_wipes_a_table_and_comes_off_its_edge) {
    for (int run = 0; run < 15; run++) {
        model_hand model = model_hand_start(story_table(), run);
        const vec3 *seen = model_hand_seen(&model)->joints;
        hover(&model, ON_TABLE, 0.03F * (float)run, 0, 0.15F);
        press_to(&model, ON_TABLE, -0.02F, 0.3F);
        vec3 start = model.acted.wrist.position;
        for (int i = 0; i < 100; i++) {
            float angle = 0.1F * (float)i;
            model.acted.wrist.position =
                vec_add(start, (vec3){0.1F * sinf(angle), 0, 0.1F - 0.1F * cosf(angle)});
            model_hand_step(&model);
            ASSERT_BETWEEN(palm_height(ON_TABLE, seen), -0.001, 0.012, run);
            ASSERT_BETWEEN(vec_level_distance(seen[0], model.acted.wrist.position), 0, 0.015, run);
            assert_human(&model, run);
        }
        model_hand_reach(&model, (vec3){0, start.y, -0.02F}, 0.15F, 0.5F);
        ck_assert_uint_eq(model_hand_seen(&model)->touching, 0);
        play_end(model.play);
    }
}

TEST_CASE(pressing, outstretched_fingers_lie_flat_and_let_the_palm_come_down,
          a_finger_that_is_poked_straight_in_stops_the_hand,
          a_flat_hand_wipes_a_table_and_comes_off_its_edge)
