// Fingers against surfaces. Every step also checks that no link sinks into anything (play.h).
#include <math.h>

#include "collision/user.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/stories.h"

// A right hand with its index finger out, pointing down, the tip at `tip`.
static test_hand pointing_down(vec3 tip, float tilt) {
    test_hand pointing = {.tracked = true,
                          .wrist = {{0, 0, 0}, quat_about((vec3){1, 0, 0}, tilt - VEC_PI / 2)},
                          .curl = {1, 0, 1, 1, 1}};
    vec3 joints[HAND_JOINTS];
    play_tracked_joints(&pointing, HAND_RIGHT, joints);
    pointing.wrist.position = vec_sub(tip, joints[INDEX_TIP]);
    return pointing;
}

// Of any size, side and rate, with no noise.
static model_hand start_quiet(scene_builder builder, int run) {
    model_hand model = model_hand_start(builder, run);
    model.noise.deviation = 0;
    return model;
}

static void assert_as_tracked(const model_hand *model) {
    vec3 joints[HAND_JOINTS];
    model_hand_joints(model, joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        ck_assert_float_lt(vec_distance(model_hand_seen(model)->joints[joint], joints[joint]),
                           1e-5F);
}

static void assert_bones_keep_their_length(const model_hand *model) {
    vec3 joints[HAND_JOINTS];
    model_hand_joints(model, joints);
    const vec3 *seen = model_hand_seen(model)->joints;
    float worst = 0;
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        int parent = skeleton_parent(joint);
        float ratio =
            vec_distance(seen[joint], seen[parent]) / vec_distance(joints[joint], joints[parent]);
        worst = max_f(worst, abs_f(ratio - 1));
    }
    ck_assert_float_lt(worst, 0.02F);
}

// Moves the hand by `motion`, and checks at each step that the fingertip rests on top of the block.
static void press_along(model_hand *model, vec3 motion, float seconds, float top) {
    pose *wrist = &model->acted.wrist;
    const hand_view *seen = model_hand_seen(model);
    int steps = (int)roundf(seconds / model->play->dt);
    for (int i = 0; i < steps; i++) {
        wrist->position = vec_mad(wrist->position, motion, 1 / (float)steps);
        model_hand_step(model);
        ck_assert(seen->touching >> INDEX_TIP & 1);
        ck_assert_float_eq_tol(seen->joints[INDEX_TIP].y, top + skeleton_radius(INDEX_TIP), 0.001F);
        assert_bones_keep_their_length(model);
    }
}

START_TEST(a_pressed_finger_stays_on_the_surface_slides_and_lets_go_at_once) {
    for (int run = 0; run < 35; run++) {
        const float top = TABLE_TOP + 0.15F;
        scene_builder builder = story_table();
        // The block is an object, or part of the scene; one of each has a finely cut top.
        list *mesh = run & 2 ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics;
        mesh_box(mesh, (vec3){-0.15F, TABLE_TOP, -0.65F}, (vec3){0.15F, top, -0.35F});
        if (run & 4)
            mesh_sheet(mesh, (vec3){-0.15F, top, -0.65F}, (vec3){0, 0, 0.3F}, (vec3){0.3F, 0, 0},
                       7);
        model_hand model = start_quiet(builder, run);
        const hand_view *seen = model_hand_seen(&model);
        vec3 *wrist = &model.acted.wrist.position;
        model.acted = pointing_down((vec3){0, 0, 0}, 0.15F * (float)(run % 3));
        vec3 joints[HAND_JOINTS];
        model_hand_joints(&model, joints);
        *wrist = vec_add(*wrist, vec_sub((vec3){-0.05F, top + 0.03F, -0.5F}, joints[INDEX_TIP]));
        model_hand_step(&model);
        assert_as_tracked(&model);
        ck_assert_uint_eq(seen->touching, 0);

        wrist->y -= 0.03F;
        press_along(&model, (vec3){0, -0.05F, 0}, 0.3F, top);
        press_along(&model, (vec3){0, 0, 0}, 0.5F, top);
        press_along(&model, (vec3){0.1F, 0, 0}, run & 8 ? 0.1F : 0.6F, top);
        ck_assert_float_eq_tol(seen->joints[INDEX_TIP].x, 0.05F, 0.004F);

        wrist->y += 0.05F + skeleton_radius(INDEX_TIP) + 0.005F;
        model_hand_step(&model);
        ck_assert_uint_eq(seen->touching, 0);
        assert_as_tracked(&model);
        ck_assert_int_eq(model.play->event_count, 0);
        play_end(model.play);
    }
}

// A fingertip, a flat hand or four bent fingers, this deep in the table.
static void pose_press(model_hand *model, int kind, float depth) {
    model->acted = pointing_down((vec3){0, 0, 0}, 0.3F);
    for (int finger = 0; kind > 0 && finger < HAND_FINGERS; finger++)
        model->acted.curl[finger] = kind == 1 ? 0 : 0.3F;
    if (kind > 0)
        model->acted.wrist.rotation = quat_about((vec3){1, 0, 0}, -0.4F * (float)kind);
    model->acted.wrist.position = (vec3){0, 0, -0.45F};
    vec3 joints[HAND_JOINTS];
    model_hand_joints(model, joints);
    float lowest = 0;
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        lowest = min_f(lowest, joints[joint].y - skeleton_radius(joint));
    model->acted.wrist.position.y = TABLE_TOP - lowest - depth;
}

START_TEST(a_steady_press_keeps_its_contact_with_no_test_and_no_tremble) {
    enum { STEPS = 600 };
    for (int run = 0; run < 63; run++) {
        model_hand model = model_hand_start(story_table(), run);
        pose_press(&model, run / 3 % 3, 0.01F + 0.0005F * (float)run);
        // The counts of tests are in the cache, which a world does not show.
        user_state state;
        user_cache cache = {0};
        event_list events = {.count = 0};
        user_context user = {&state, &cache, {.baked = model.play->scene->baked}, &events, NULL};
        user_start(user, 1, false);
        user_input input = {.dt = model.play->dt, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
        avatar_view now = {0};
        int moves = 0;
        for (int i = 0; i < STEPS; i++) {
            model_hand_fill(&model, &input.hands[model.side], input.dt);
            user_step(user, &input);
            hand_view before = now.hands[model.side];
            user_show(&state, &user.collision, &now);
            bool moved = false;
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                moved |= !vec_equal(now.hands[model.side].joints[joint], before.joints[joint]);
            moves += moved;
        }
        const proxy_cache *counts = &cache.hands[model.side];
        ck_assert_uint_gt(counts->links_kept, 9 * counts->links_tested);
        ck_assert_uint_ne(now.hands[model.side].touching, 0);
        ck_assert_int_le(moves, model.noise.deviation > 0 ? STEPS / 20 : 1);
        play_end(model.play);
    }
}

START_TEST(a_fast_swipe_is_stopped_by_a_sheet_of_no_thickness) {
    for (int run = 0; run < 48; run++) {
        float way = run & 1 ? 1 : -1;
        scene_builder builder = builder_with_floor();
        list *mesh = run & 2 ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics;
        mesh_sheet(mesh, (vec3){0, 0.5F, -1.5F}, (vec3){0, 0, 2}, (vec3){0, 1.5F, 0}, 1 + run % 3);
        builder.spawn.x = -way * 0.3F;
        model_hand model = model_hand_start(builder, run / 4 + run % 4 * 12);
        play *play = model.play;
        play->dt = (float[]){1.0F / 240, 1.0F / 60, 0.1F}[run % 3];
        model.acted.wrist = (pose){{-way * 0.2F, 1.2F, -0.8F}, random_rotation(&play->random)};
        model_hand_step(&model);
        model.acted.wrist.rotation = random_rotation(&play->random);
        float speed = run & 8 ? 10 : 2 + (float)run / 2;
        model_hand_reach(&model, (vec3){way * 0.8F, 1.2F, -0.8F}, (float)(run % 5) / 4, 1 / speed);
        for (int i = 0; i < 20; i++) {
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                ck_assert_float_lt(model_hand_seen(&model)->joints[joint].x * way, 0);
            model_hand_step(&model);
        }
        ck_assert_uint_ne(model_hand_seen(&model)->touching, 0);
        play_end(play);
    }
}

START_TEST(fingers_wrap_a_round_or_a_fluted_rail_and_keep_their_length) {
    for (int run = 0; run < 35; run++) {
        const vec3 middle = {0, 1.2F, -0.5F};
        scene_builder builder = builder_with_floor();
        size_t first = builder.statics.count;
        mesh_cylinder(&builder.statics, (vec3){0, 0, 0}, run & 2 ? 0.02F : 0.028F, 2, 20, false);
        // Fluting pulls every other edge in, which makes it concave. Both are open at the top.
        for (size_t i = 3 * first; i < 3 * builder.statics.count; i++) {
            vec3 *at = &((triangle *)builder.statics.items)[i / 3].corner[i % 3];
            float inward = run & 4 ? 0.2F - 0.2F * cosf(10 * atan2f(at->z, at->x)) : 0;
            *at = vec_add(vec_mad(*at, vec_level(*at), -inward), vec_level(middle));
        }
        model_hand model = start_quiet(builder, run);
        model.acted.wrist = story_grip_around(model.side, middle);
        vec3 grip = vec_lerp(middle, model.acted.wrist.position, model.size);
        vec3 away = vec_add(grip, (vec3){model.side == HAND_LEFT ? -0.1F : 0.1F, 0, 0.12F});
        model.acted.wrist.position = away;
        model_hand_reach(&model, grip, 0, 0.3F);
        for (int tenth = 1; tenth <= 10; tenth++) {
            model_hand_reach(&model, grip, (float)tenth / 10, 0.05F);
            assert_bones_keep_their_length(&model);
        }
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            ck_assert_msg(model_hand_seen(&model)->touching & finger_links(finger),
                          "run %d, finger %d", run, finger);
        model_hand_reach(&model, grip, 0, 0.2F);
        model_hand_reach(&model, away, 0, 0.3F);
        assert_as_tracked(&model);
        play_end(model.play);
    }
}

START_TEST(a_ghost_hand_takes_what_a_solid_one_does) {
    scene_builder builder = story_table();
    story_bottle(&builder, 0, -0.5F, 0.03F);
    play *play = play_start(builder);
    play->objects_may_overtake = true; // Its fingers are shown inside the bottle.
    test_user *user = play_join(play);
    world_leave(play->world, user->id);
    user->id = world_join(play->world, (join_options){.ghost = true});
    play_step(play);
    story_take(play, user, HAND_RIGHT, (vec3){0, TABLE_TOP + 0.11F, -0.5F}, 1);
    ck_assert_double_lt(play_hand_gap(play, &user->seen.hands[HAND_RIGHT], 1), -0.003);
    play_end(play);
}

START_TEST(a_ghost_hand_is_shown_as_tracked_and_still_touches) {
    play *play = play_start(story_table());
    test_user *user = play_join(play);
    user_id ghost = world_join(play->world, (join_options){.ghost = true});
    user->hands[HAND_RIGHT] = pointing_down((vec3){0, TABLE_TOP - 0.05F, -0.5F}, 0);
    play_step(play);
    world_submit(play->world, ghost, &user->input);
    play_step(play);
    avatar_view seen;
    world_view_avatar(play->world, ghost, &seen);
    ck_assert_float_eq_tol(seen.hands[HAND_RIGHT].joints[INDEX_TIP].y, TABLE_TOP - 0.05F, 1e-4F);
    ck_assert(seen.hands[HAND_RIGHT].touching >> INDEX_TIP & 1);
    play_end(play);
}

START_TEST(a_huge_hand_in_a_narrow_shaft_never_appears_behind_a_wall) {
    scene_builder builder = builder_with_floor();
    builder.walk.radius = 0.1F;
    mesh_cylinder(&builder.statics, (vec3){0, 0, 0}, 0.12F, 3, 12, false);
    play *play = play_start(builder);
    test_user *user = play_join(play);
    user->own_joints = true;
    hand_input *left = &user->input.hands[HAND_LEFT];
    for (int run = 0; run < 40; run++) {
        left->source = run % 2 ? HAND_UNTRACKED : HAND_BARE;
        skeleton_pose(HAND_LEFT, (pose){{0, 0.8F, -0.2F}, random_rotation(&play->random)},
                      (float[5]){0}, left->joints);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            left->joints[joint] = vec_scale(left->joints[joint], 1.7F);
        play_wait(play, 0.1F);
        for (int joint = 0; left->source && joint < HAND_JOINTS; joint++)
            ck_assert_float_lt(vec_length(vec_level(user->seen.hands[HAND_LEFT].joints[joint])),
                               0.12F);
    }
    play_end(play);
}

TEST_CASE(touching, a_huge_hand_in_a_narrow_shaft_never_appears_behind_a_wall,
          a_pressed_finger_stays_on_the_surface_slides_and_lets_go_at_once,
          a_steady_press_keeps_its_contact_with_no_test_and_no_tremble,
          a_fast_swipe_is_stopped_by_a_sheet_of_no_thickness,
          fingers_wrap_a_round_or_a_fluted_rail_and_keep_their_length,
          a_ghost_hand_takes_what_a_solid_one_does,
          a_ghost_hand_is_shown_as_tracked_and_still_touches)
