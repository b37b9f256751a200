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

static float height_over(pose place, const vec3 *joints, int joint) {
    return pose_unapply(place, joints[joint]).y - skeleton_radius(joint);
}

// Of the wrist, the knuckles and the joints between them.
static float palm_height(pose place, const vec3 *joints) {
    float lowest = height_over(place, joints, 0);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        for (int joint = skeleton_root(finger); joint <= skeleton_tip(finger) - 3; joint++)
            lowest = min_f(lowest, height_over(place, joints, joint));
    return lowest;
}

// The hand as the server poses it, with no noise.
static void tracked_joints(const mime *acting, vec3 joints[HAND_JOINTS]) {
    acted_hand posed = acting->acted;
    if (!posed.controller) {
        mime_joints(acting, joints);
        return;
    }
    posed.wrist = skeleton_wrist_for_grip(acting->side, posed.wrist);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        posed.curl[finger] = 0.1F + 0.9F * acting->acted.curl[FINGER_INDEX];
    play_tracked_joints(&posed, acting->side, joints);
}

// Moves the tracked palm along the normal to this height.
static void press_to(mime *acting, pose place, float height, float seconds) {
    vec3 joints[HAND_JOINTS];
    tracked_joints(acting, joints);
    vec3 to = vec_mad(acting->acted.wrist.position, quat_rotate(place.rotation, UP),
                      height - palm_height(place, joints));
    mime_reach(acting, to, acting->acted.curl[FINGER_INDEX], seconds);
    mime_wait(acting, 0.15F);
}

// Holds the hand over the place, palm toward it, with the fingers pitched down and rolled.
static void hover(mime *acting, pose place, float pitch, float roll, float curl) {
    quat turn = quat_mul(quat_about((vec3){1, 0, 0}, -pitch), quat_about((vec3){0, 0, 1}, roll));
    pose wrist = pose_compose(place, (pose){{0, 0.22F, 0.08F}, turn});
    if (acting->acted.controller)
        wrist =
            pose_compose(wrist, pose_relative(skeleton_wrist_for_grip(acting->side, POSE_IDENTITY),
                                              POSE_IDENTITY));
    acting->acted.wrist = wrist;
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        acting->acted.curl[finger] = curl;
    mime_wait(acting, 0.1F);
}

static void assert_human(const mime *acting, int run) {
    vec3 tracked[HAND_JOINTS];
    tracked_joints(acting, tracked);
    const vec3 *seen = mime_seen(acting)->joints;
    for (int joint = 1; acting->noise.deviation == 0 && joint < HAND_JOINTS; joint++) {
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

static int count_moves(mime *acting, int steps) {
    int moves = 0;
    for (int i = 0; i < steps; i++) {
        hand_view before = *mime_seen(acting);
        mime_step(acting);
        bool moved = false;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            moved |= !vec_equal(mime_seen(acting)->joints[joint], before.joints[joint]);
        moves += moved;
    }
    return moves;
}

// A table, a wall, the top of a crate, or a door that is shut.
static scene_builder firm_surface(int kind, pose *place) {
    scene_builder builder = kind == 0 ? story_table() : builder_with_floor();
    *place = kind & 1 ? ON_WALL : ON_TABLE;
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
        pose place;
        mime acting = mime_start(firm_surface(run / 2 % 4, &place), run);
        random_source *random = &acting.game->random;
        acting.acted.controller = run % 11 < 3;
        acting.noise.deviation *= acting.acted.controller ? 0.25F : 1;
        float pitch = random_between(random, 0, 0.8F);
        float curl = random_between(random, 0, 0.3F - 0.3F * pitch);
        hover(&acting, place, pitch, random_between(random, -0.25F, 0.25F), curl);
        const vec3 *seen = mime_seen(&acting)->joints;
        float noise = 3 * acting.noise.deviation;

        press_to(&acting, place, 0.025F, run & 8 ? 0.1F : 0.8F);
        ASSERT_BETWEEN(palm_height(place, seen), 0.021F - noise, 0.029F + noise, run);
        assert_human(&acting, run);
        moves += count_moves(&acting, STEPS);

        press_to(&acting, place, -0.03F, 0.3F);
        ASSERT_BETWEEN(palm_height(place, seen), 0, 0.003F + noise, run);
        for (int joint = MIDDLE_KNUCKLE; joint <= MIDDLE_TIP; joint++)
            ASSERT_BETWEEN(height_over(place, seen, joint), 0, 0.022F + noise, run);
        assert_human(&acting, run);
        moves += count_moves(&acting, STEPS);

        acting.noise.deviation = 0;
        press_to(&acting, place, 0.15F, 0.3F);
        vec3 tracked[HAND_JOINTS];
        tracked_joints(&acting, tracked);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            ASSERT_BETWEEN(vec_distance(seen[joint], tracked[joint]), 0, 1e-4, run);
        ck_assert_int_eq(play_count(acting.game, EVENT_GRAB, REASON_NONE), 0);
        play_end(acting.game);
    }
    ASSERT_BETWEEN(moves / (2.0 * RUNS * STEPS), 0, 0.025, 0);
}

START_TEST(a_finger_that_is_poked_straight_in_stops_the_hand) {
    for (int run = 0; run < 30; run++) {
        pose place;
        mime acting = mime_start(firm_surface(run / 2 % 4, &place), run);
        hover(&acting, place, VEC_PI / 2 - 0.05F * (float)(run % 4), 0, 1);
        acting.acted.curl[FINGER_INDEX] = 0;
        for (int i = 0; i < 40; i++) {
            acting.acted.wrist.position =
                vec_mad(acting.acted.wrist.position, quat_rotate(place.rotation, UP), -0.003F);
            mime_step(&acting);
        }
        const vec3 *seen = mime_seen(&acting)->joints;
        ASSERT_BETWEEN(height_over(place, seen, INDEX_TIP), 0, 0.002F + 2 * acting.noise.deviation,
                       run);
        ASSERT_BETWEEN(height_over(place, seen, INDEX_TIP - 3), 0.065F * acting.size, 1, run);
        play_end(acting.game);
    }
}

START_TEST(a_flat_hand_wipes_a_table_and_comes_off_its_edge) {
    for (int run = 0; run < 15; run++) {
        mime acting = mime_start(story_table(), run);
        const vec3 *seen = mime_seen(&acting)->joints;
        hover(&acting, ON_TABLE, 0.03F * (float)run, 0, 0.15F);
        press_to(&acting, ON_TABLE, -0.02F, 0.3F);
        vec3 start = acting.acted.wrist.position;
        for (int i = 0; i < 100; i++) {
            float angle = 0.1F * (float)i;
            acting.acted.wrist.position =
                vec_add(start, (vec3){0.1F * sinf(angle), 0, 0.1F - 0.1F * cosf(angle)});
            mime_step(&acting);
            ASSERT_BETWEEN(palm_height(ON_TABLE, seen), -0.001, 0.012, run);
            ASSERT_BETWEEN(vec_level_distance(seen[0], acting.acted.wrist.position), 0, 0.015, run);
            assert_human(&acting, run);
        }
        mime_reach(&acting, (vec3){0, start.y, -0.02F}, 0.15F, 0.5F);
        ck_assert_uint_eq(mime_seen(&acting)->touching, 0);
        play_end(acting.game);
    }
}

TEST_CASE(pressing, outstretched_fingers_lie_flat_and_let_the_palm_come_down,
          a_finger_that_is_poked_straight_in_stops_the_hand,
          a_flat_hand_wipes_a_table_and_comes_off_its_edge)
