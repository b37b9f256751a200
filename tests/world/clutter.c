// Random users and objects in random clutter, where no story could think of every case. The checks
// of play.h run at every step.
#include <math.h>
#include <string.h>

#include "collision/user.h"
#include "tests/support/reference.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

// A closed room with loose triangles, boxes and poles in it, clear only around the spawn.
static scene_builder cluttered_room(random_source *random, int pieces) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-3, 0, -3}, (vec3){3, 4, 3});
    while (pieces > 0) {
        vec3 at = {random_between(random, -3, 3), random_between(random, -0.2F, 2),
                   random_between(random, -3, 3)};
        if (vec_length(vec_level(at)) < 1.3F)
            continue;
        vec3 size = random_point(random, 0.5F);
        if (pieces % 4 == 0)
            mesh_box(&builder.statics, (vec3){at.x, 0, at.z}, vec_add(at, size));
        else if (pieces % 4 == 1)
            mesh_cylinder(&builder.statics, (vec3){at.x, 0, at.z}, 0.004F, at.y + 0.3F, 3, true);
        else
            triangles_add(&builder.statics, (triangle){{at, vec_add(at, size),
                                                        vec_add(at, random_point(random, 0.7F))}});
        pieces--;
    }
    return builder;
}

static void fidget(random_source *random, user_input *input) {
    if (random_bits(random) % 12 == 0) {
        vec3 stick = random_point(random, 5);
        input->move_x = stick.x;
        input->move_z = stick.z;
    }
    vec3 *head = &input->head.position;
    *head = vec_add(*head, random_point(random, random_bits(random) % 40 ? 0.03F : 0.5F));
    head->y = clamp_f(head->y, 0.5F, 2);
    input->dt = random_between(random, INPUT_MIN_DT, INPUT_MAX_DT);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_input *hand_in = &input->hands[side];
        if (random_bits(random) % 6 == 0)
            hand_in->grip = (pose){random_point(random, 0.7F), random_rotation(random)};
        hand_in->squeeze = clamp_f(hand_in->squeeze + random_between(random, -0.3F, 0.3F), 0, 1);
        hand_in->source = random_bits(random) % 50 ? HAND_BARE : HAND_UNTRACKED;
        float curl = hand_in->squeeze;
        pose wrist = {vec_add(*head, vec_raise(hand_in->grip.position, -0.4F)),
                      hand_in->grip.rotation};
        skeleton_pose(side, wrist, (float[]){curl, curl, curl, curl, curl}, hand_in->joints);
    }
}

START_TEST(no_body_head_or_hand_crosses_anything) {
    int touches = 0;
    for (int seed = 0; seed < 6; seed++) {
        random_source random = {seed};
        play *play = play_start(cluttered_room(&random, 24));
        test_user *user = play_join(play);
        user->own_joints = true;
        for (int i = 0; i < 700; i++) {
            fidget(&random, &user->input);
            play->dt = user->input.dt;
            play_step(play);
            touches += user->seen.hands[HAND_LEFT].touching != 0;
            ck_assert_float_ge(user->seen.feet.y, -1e-4F);
            for (int joint = 0; user->seen.hands[HAND_LEFT].tracked && joint < HAND_JOINTS;
                 joint++) {
                vec3 at = user->seen.hands[HAND_LEFT].joints[joint];
                if (fabsf(at.x) > 3 || fabsf(at.z) > 3 || at.y < 0)
                    ck_abort_msg("a joint left the room at input %d of seed %d", i, seed);
            }
        }
        play_end(play);
    }
    ck_assert_int_gt(touches, 500);
}

static void assert_same_avatar(user_context a, user_context b) {
    avatar_view seen[2];
    memset(seen, 0, sizeof seen);
    user_show(a.state, &a.collision, &seen[0]);
    user_show(b.state, &b.collision, &seen[1]);
    ck_assert_mem_eq(&seen[0], &seen[1], sizeof *seen);
}

// Steps one user who keeps their caches beside one who never has any.
static void compare_caches(int clutter, void (*act)(random_source *, user_input *)) {
    random_source random = {7};
    scene_builder builder = cluttered_room(&random, clutter);
    scene *scene = builder_bake(&builder);
    user_state states[2];
    user_cache caches[2] = {0};
    event_list events;
    user_context users[2] = {{&states[0], &caches[0], {.baked = scene->baked}, &events, NULL},
                             {&states[1], &caches[1], {.baked = scene->baked}, &events, NULL}};
    user_start(users[0], 1, false);
    user_start(users[1], 1, false);
    user_input input = {.head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    input.hands[HAND_LEFT].grip = input.hands[HAND_RIGHT].grip = POSE_IDENTITY;
    for (int i = 0; i < 3000; i++) {
        act(&random, &input);
        events.count = 0;
        caches[1] = (user_cache){0};
        user_step(users[0], &input);
        user_step(users[1], &input);
        assert_same_avatar(users[0], users[1]);
        capsule axis =
            body_capsule(&builder.walk, states[0].rig.body.feet, states[0].rig.body.height);
        ck_assert_double_gt(
            reference_distance(builder.statics.items, builder.statics.count, axis.a, axis.b),
            axis.radius - 1e-4);
    }
    scene_free(scene);
    builder_free(&builder);
}

START_TEST(the_whole_body_keeps_its_radius_and_caches_change_no_result) {
    compare_caches(120, fidget);
}

// Short steps, so that what is cached serves many of them.
static void stroll(random_source *random, user_input *input) {
    input->dt = 1.0F / 60;
    if (random_bits(random) % 40 == 0) {
        input->move_x = random_between(random, -3, 3);
        input->move_z = random_between(random, -3, 3);
    }
    input->head.position = vec_add(input->head.position, random_point(random, 0.004F));
}

START_TEST(caches_change_nothing_on_a_long_stroll) {
    compare_caches(15, stroll);
    compare_caches(120, stroll);
}

// Takes the object with a controller, and lets go of it in the middle of a swing.
static void fling(play *play, test_user *user, vec3 velocity) {
    test_hand *right = &user->hands[HAND_RIGHT];
    vec3 start = play_object(play, 1).pose.position;
    *right = (test_hand){.tracked = true,
                         .controller = true,
                         .wrist = {vec_add(start, (vec3){0.06F, 0, 0}), QUAT_IDENTITY}};
    play_reach(play, right, right->wrist.position, 1, 0.1F);
    ck_assert_uint_eq(play_object(play, 1).holder, user->id);
    right->wrist.rotation = quat_about(random_direction(&play->random), 0.3F);
    play_reach(play, right, vec_mad(right->wrist.position, velocity, 0.04F), 1, 0.04F);
    play_reach(play, right, vec_mad(right->wrist.position, velocity, play->dt), 0, play->dt);
    right->tracked = false;
}

START_TEST(a_flung_object_comes_to_rest_on_something_inside_the_room) {
    for (int seed = 0; seed < 40; seed++) {
        random_source random = {seed};
        scene_builder builder = cluttered_room(&random, 16);
        list *mesh = builder_object(&builder, (vec3){0, 1.4F, -0.3F});
        if (seed % 2)
            mesh_box(mesh, (vec3){-0.02F, -0.01F, -0.1F}, (vec3){0.02F, 0.01F, 0.1F});
        else
            mesh_cylinder(mesh, (vec3){0, -0.05F, 0}, 0.04F, 0.1F, 10, false);
        play *play = play_start(builder);
        play->random = random;
        play->dt = 1.0F / 100;
        play->objects_may_overtake = true;
        test_user *user = play_join(play);
        fling(play, user, vec_scale(random_direction(&random), random_between(&random, 2, 20)));
        play->dt = 1.0F / 60;
        for (int i = 0; i < 1200 && !world_at_rest(play->world); i++)
            play_step(play);
        ck_assert_msg(world_at_rest(play->world), "seed %d never rests", seed);
        vec3 at = play_object(play, 1).pose.position;
        ck_assert(fabsf(at.x) < 3 && fabsf(at.z) < 3 && at.y > 0);
        const list *statics = &play->builder.statics;
        ck_assert_double_lt(reference_distance(statics->items, statics->count, at, at), 0.105);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 0);
        play_end(play);
    }
}

START_TEST(a_plate_dropped_on_a_pin_is_caught_by_its_face) {
    scene_builder builder = builder_with_floor();
    mesh_cylinder(&builder.statics, (vec3){0.02F, 0, -0.33F}, 0.01F, 1, 6, true);
    mesh_cylinder(builder_object(&builder, (vec3){0.02F, 1.4F, -0.33F}), (vec3){0, 0.05F, 0}, 0.1F,
                  -0.1F, 3, false);
    play *play = play_start(builder);
    play->objects_may_overtake = true;
    test_user *user = play_join(play);
    test_hand *right = &user->hands[HAND_RIGHT];
    *right = (test_hand){
        .tracked = true, .controller = true, .wrist = {{0.02F, 1.5F, -0.3F}, QUAT_IDENTITY}};
    play_reach(play, right, right->wrist.position, 1, 0.1F);
    play_reach(play, right, right->wrist.position, 0, 0.1F);
    play_wait(play, 3);
    ck_assert_float_eq_tol(play_object(play, 1).pose.position.y, 0.95F, 0.005F);
    play_end(play);
}

static void take_the_support_from_under(float gap) {
    scene_builder builder = story_table();
    story_bottle(&builder, 0, -0.5F, 0.03F);
    mesh_box(builder_object(&builder, (vec3){0, TABLE_TOP + 0.22F + gap, -0.5F}),
             (vec3){-0.02F, 0, -0.02F}, (vec3){0.02F, 0.04F, 0.02F});
    mesh_box(builder_object(&builder, (vec3){0.5F, 2, -0.5F}), (vec3){0, 0, 0},
             (vec3){0.1F, 0.1F, 0.1F});
    play *play = play_start(builder);
    play->objects_may_overtake = true;
    test_user *user = play_join(play);
    play_wait(play, 1);
    ck_assert_uint_eq(world_objects_changed(play->world), 0);
    story_take(play, user, HAND_RIGHT, (vec3){0, TABLE_TOP + 0.1F, -0.5F}, 1);
    test_hand *right = &user->hands[HAND_RIGHT];
    play_reach(play, right, vec_add(right->wrist.position, (vec3){0.3F, 0, 0.1F}), GRIP_CURL, 0.2F);
    play_wait(play, 2);
    ck_assert_float_lt(play_object(play, 2).pose.position.y, TABLE_TOP + 0.045F);
    ck_assert_uint_eq(world_object_changed(play->world, 3), 0);
    play_end(play);
}

START_TEST(an_object_stays_where_it_was_put_until_what_it_rests_on_is_taken) {
    take_the_support_from_under(0);
    take_the_support_from_under(0.004F);
    take_the_support_from_under(-0.005F);
}

TEST_CASE(clutter, no_body_head_or_hand_crosses_anything,
          the_whole_body_keeps_its_radius_and_caches_change_no_result,
          caches_change_nothing_on_a_long_stroll,
          a_flung_object_comes_to_rest_on_something_inside_the_room,
          a_plate_dropped_on_a_pin_is_caught_by_its_face,
          an_object_stays_where_it_was_put_until_what_it_rests_on_is_taken)
