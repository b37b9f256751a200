// Fingers against surfaces. Every step also checks that no link sinks into anything (play.h).
#include <math.h>

#include "collision/user.h"
#include "tests/support/suite.h"
#include "tests/world/mime.h"
#include "tests/world/stories.h"

enum { INDEX_TIP = 9 };

static const float STEP_TIMES[] = {1.0F / 120, 1.0F / 60, 1.0F / 20};

// A right hand with its index finger out, pointing down, the tip at `tip`.
static acted_hand pointing_down(vec3 tip, float tilt) {
    acted_hand pointing = {.tracked = true,
                           .wrist = {{0, 0, 0}, quat_about((vec3){1, 0, 0}, tilt - VEC_PI / 2)},
                           .curl = {1, 0, 1, 1, 1}};
    vec3 joints[HAND_JOINTS];
    play_tracked_joints(&pointing, HAND_RIGHT, joints);
    pointing.wrist.position = vec_sub(tip, joints[INDEX_TIP]);
    return pointing;
}

static void assert_as_tracked(const actor *user, hand_side side) {
    vec3 joints[HAND_JOINTS];
    play_tracked_joints(&user->hands[side], side, joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        ck_assert_float_lt(vec_distance(user->seen.hands[side].joints[joint], joints[joint]),
                           1e-5F);
}

static void assert_bones_keep_their_length(const actor *user, hand_side side) {
    vec3 joints[HAND_JOINTS];
    play_tracked_joints(&user->hands[side], side, joints);
    const vec3 *seen = user->seen.hands[side].joints;
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        int parent = skeleton_parent(joint);
        float ratio =
            vec_distance(seen[joint], seen[parent]) / vec_distance(joints[joint], joints[parent]);
        ck_assert_float_eq_tol(ratio, 1, 0.02F);
    }
}

// Moves the hand by `motion`, and checks at each step that the fingertip rests on top of the block.
static void press_along(play *game, actor *user, vec3 motion, float seconds, float top) {
    acted_hand *right = &user->hands[HAND_RIGHT];
    const hand_view *seen = &user->seen.hands[HAND_RIGHT];
    int steps = (int)roundf(seconds / game->dt);
    for (int i = 0; i < steps; i++) {
        right->wrist.position = vec_mad(right->wrist.position, motion, 1 / (float)steps);
        play_step(game);
        ck_assert(seen->touching >> INDEX_TIP & 1);
        ck_assert_float_eq_tol(seen->joints[INDEX_TIP].y, top + skeleton_radius(INDEX_TIP), 0.001F);
        assert_bones_keep_their_length(user, HAND_RIGHT);
    }
}

START_TEST(h1_a_pressed_finger_stays_on_the_surface_slides_and_lets_go_at_once) {
    for (int run = 0; run < 12; run++) {
        const float top = TABLE_TOP + 0.15F;
        sketch plan = story_table();
        // The block is an object, or part of the scene; one of each has a finely cut top.
        list *mesh = run & 1 ? sketch_object(&plan, (vec3){0, 0, 0}) : &plan.statics;
        mesh_box(mesh, (vec3){-0.15F, TABLE_TOP, -0.65F}, (vec3){0.15F, top, -0.35F});
        if (run & 2)
            mesh_sheet(mesh, (vec3){-0.15F, top, -0.65F}, (vec3){0, 0, 0.3F}, (vec3){0.3F, 0, 0},
                       7);
        play *game = play_start(plan);
        game->dt = STEP_TIMES[run / 4];
        actor *user = play_join(game);
        acted_hand *right = &user->hands[HAND_RIGHT];
        const hand_view *seen = &user->seen.hands[HAND_RIGHT];
        *right = pointing_down((vec3){-0.05F, top + 0.03F, -0.5F}, 0.1F * (float)(run % 4));
        play_step(game);
        assert_as_tracked(user, HAND_RIGHT);
        ck_assert_uint_eq(seen->touching, 0);

        right->wrist.position.y -= 0.03F;
        press_along(game, user, (vec3){0, -0.05F, 0}, 0.3F, top);
        press_along(game, user, (vec3){0, 0, 0}, 1, top);
        press_along(game, user, (vec3){0.1F, 0, 0}, 0.6F, top);
        ck_assert_float_eq_tol(seen->joints[INDEX_TIP].x, 0.05F, 0.004F);

        right->wrist.position.y += 0.05F + skeleton_radius(INDEX_TIP) + 0.005F;
        play_step(game);
        ck_assert_uint_eq(seen->touching, 0);
        assert_as_tracked(user, HAND_RIGHT);
        ck_assert_int_eq(game->event_count, 0);
        play_end(game);
    }
}

// A fingertip, a flat hand or four bent fingers, this deep in the table.
static void pose_press(mime *acting, int kind, float depth) {
    acting->acted = pointing_down((vec3){0, 0, 0}, 0.3F);
    for (int finger = 0; kind > 0 && finger < HAND_FINGERS; finger++)
        acting->acted.curl[finger] = kind == 1 ? 0 : 0.3F;
    if (kind > 0)
        acting->acted.wrist.rotation = quat_about((vec3){1, 0, 0}, -0.4F * (float)kind);
    acting->acted.wrist.position = (vec3){0, 0, -0.45F};
    vec3 joints[HAND_JOINTS];
    mime_joints(acting, joints);
    float lowest = 0;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        lowest = min_f(lowest, joints[joint].y - skeleton_radius(joint));
    acting->acted.wrist.position.y = TABLE_TOP - lowest - depth;
}

START_TEST(h1_a_steady_press_keeps_its_contact_with_no_test_and_no_tremble) {
    enum { STEPS = 600 };
    for (int run = 0; run < 63; run++) {
        mime acting = mime_start(story_table(), run);
        pose_press(&acting, run / 3 % 3, 0.01F + 0.005F * (float)(run / 9));
        // The counts of tests are in the cache, which a world does not show.
        user_state state;
        user_cache cache = {0};
        event_list events = {.count = 0};
        user_context user = {&state, &cache, {.baked = acting.game->loaded->baked}, &events, NULL};
        user_start(user, 1, false);
        user_input input = {.dt = acting.game->dt, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
        avatar_view now = {0};
        int moves = 0;
        for (int i = 0; i < STEPS; i++) {
            mime_fill(&acting, &input.hands[acting.side], input.dt);
            user_step(user, &input);
            hand_view before = now.hands[acting.side];
            user_show(&state, &now);
            bool moved = false;
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                moved |= !vec_equal(now.hands[acting.side].joints[joint], before.joints[joint]);
            moves += moved;
        }
        const proxy_cache *counts = &cache.hands[acting.side];
        ck_assert_uint_gt(counts->links_kept, 9 * counts->links_tested);
        ck_assert_uint_ne(now.hands[acting.side].touching, 0);
        ck_assert_int_le(moves, acting.noise.deviation > 0 ? STEPS / 20 : 1);
        play_end(acting.game);
    }
}

START_TEST(h2_a_fast_swipe_is_stopped_by_a_sheet_of_no_thickness) {
    for (int run = 0; run < 48; run++) {
        float way = run & 1 ? 1 : -1;
        sketch plan = sketch_with_floor();
        list *mesh = run & 2 ? sketch_object(&plan, (vec3){0, 0, 0}) : &plan.statics;
        mesh_sheet(mesh, (vec3){0, 0.5F, -1.5F}, (vec3){0, 0, 2}, (vec3){0, 1.5F, 0}, 1 + run % 3);
        plan.spawn.x = -way * 0.3F;
        play *game = play_start(plan);
        game->dt = (float[]){1.0F / 240, 1.0F / 60, 0.1F}[run % 3];
        game->random.state = run;
        actor *user = play_join(game);
        hand_side side = run & 4 ? HAND_LEFT : HAND_RIGHT;
        acted_hand *swiping = &user->hands[side];
        *swiping = (acted_hand){
            .tracked = true, .wrist = {{-way * 0.5F, 1.2F, -0.8F}, random_rotation(&game->random)}};
        play_step(game);
        swiping->wrist.rotation = random_rotation(&game->random);
        play_reach(game, swiping, (vec3){way * 0.5F, 1.2F, -0.8F}, (float)(run % 5) / 4, 0.1F);
        for (int i = 0; i < 20; i++) {
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                ck_assert_float_lt(user->seen.hands[side].joints[joint].x * way, 0);
            play_step(game);
        }
        ck_assert_uint_ne(user->seen.hands[side].touching, 0);
        play_end(game);
    }
}

START_TEST(fingers_wrap_a_fixed_rail_and_keep_their_length) {
    for (int run = 0; run < 12; run++) {
        hand_side side = run & 1 ? HAND_LEFT : HAND_RIGHT;
        sketch plan = sketch_with_floor();
        mesh_cylinder(&plan.statics, (vec3){0, 0, -0.5F}, run & 2 ? 0.02F : 0.035F, 2, 20, true);
        play *game = play_start(plan);
        game->dt = STEP_TIMES[run / 4];
        actor *user = play_join(game);
        story_approach(game, user, side, (vec3){0, 1.2F, -0.5F});
        for (int tenth = 1; tenth <= 10; tenth++) {
            play_reach(game, &user->hands[side], user->hands[side].wrist.position,
                       (float)tenth / 10, 0.05F);
            assert_bones_keep_their_length(user, side);
        }
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            ck_assert_uint_ne(user->seen.hands[side].touching & finger_links(finger), 0);
        vec3 away = vec_add(user->hands[side].wrist.position,
                            (vec3){side == HAND_LEFT ? -0.1F : 0.1F, 0, 0.1F});
        play_reach(game, &user->hands[side], user->hands[side].wrist.position, 0, 0.2F);
        play_reach(game, &user->hands[side], away, 0, 0.3F);
        assert_as_tracked(user, side);
        play_end(game);
    }
}

START_TEST(a_ghost_hand_is_shown_as_tracked_and_still_touches) {
    play *game = play_start(story_table());
    actor *user = play_join(game);
    uint32_t ghost = world_join(game->room, (world_member){.ghost = true});
    user->hands[HAND_RIGHT] = pointing_down((vec3){0, TABLE_TOP - 0.05F, -0.5F}, 0);
    play_step(game);
    world_submit(game->room, ghost, &user->input);
    play_step(game);
    avatar_view seen;
    world_view_avatar(game->room, ghost, &seen);
    ck_assert_float_eq_tol(seen.hands[HAND_RIGHT].joints[INDEX_TIP].y, TABLE_TOP - 0.05F, 1e-4F);
    ck_assert(seen.hands[HAND_RIGHT].touching >> INDEX_TIP & 1);
    play_end(game);
}

START_TEST(a_huge_hand_in_a_narrow_shaft_never_appears_behind_a_wall) {
    sketch plan = sketch_with_floor();
    plan.walk.radius = 0.1F;
    mesh_cylinder(&plan.statics, (vec3){0, 0, 0}, 0.12F, 3, 12, false);
    play *game = play_start(plan);
    actor *user = play_join(game);
    user->own_joints = true;
    hand_input *left = &user->input.hands[HAND_LEFT];
    for (int run = 0; run < 40; run++) {
        left->source = run % 2 ? HAND_UNTRACKED : HAND_BARE;
        skeleton_pose(HAND_LEFT, (pose){{0, 0.8F, -0.2F}, random_rotation(&game->random)},
                      (float[5]){0}, left->joints);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            left->joints[joint] = vec_scale(left->joints[joint], 1.7F);
        play_wait(game, 0.1F);
        for (int joint = 0; left->source && joint < HAND_JOINTS; joint++)
            ck_assert_float_lt(vec_length(vec_level(user->seen.hands[HAND_LEFT].joints[joint])),
                               0.12F);
    }
    play_end(game);
}

TEST_CASE(touching, a_huge_hand_in_a_narrow_shaft_never_appears_behind_a_wall,
          h1_a_pressed_finger_stays_on_the_surface_slides_and_lets_go_at_once,
          h1_a_steady_press_keeps_its_contact_with_no_test_and_no_tremble,
          h2_a_fast_swipe_is_stopped_by_a_sheet_of_no_thickness,
          fingers_wrap_a_fixed_rail_and_keep_their_length,
          a_ghost_hand_is_shown_as_tracked_and_still_touches)
