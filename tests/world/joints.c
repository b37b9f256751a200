// Doors, valves, drawers and hatches.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define HINGE ((vec3){-0.45F, 0, -0.6F})
#define HANDLE ((vec3){0.3F, 1.05F, -0.49F})
#define DEGREE (VEC_PI / 180)

static const float STEP_TIMES[] = {1.0F / 120, 1.0F / 60, 1.0F / 20};

static list *add_jointed(scene_builder *builder, vec3 position, joint_type type, vec3 axis,
                         double min, double max) {
    list *mesh = builder_object(builder, position);
    builder->objects[builder->object_count - 1].joint =
        (source_joint){.type = type, .axis = {axis.x, axis.y, axis.z}, .min = min, .max = max};
    builder->objects[builder->object_count - 1].push = true;
    return mesh;
}

// A wall across z = -0.6, and in it a door of no thickness with a bar for a handle. A rising value
// swings it away from the spawn.
static scene_builder with_door(double min, bool locked) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, HINGE, (vec3){-9, 0, 0}, (vec3){0, 3, 0}, 1);
    mesh_sheet(&builder.statics, (vec3){0.45F, 0, HINGE.z}, (vec3){9, 0, 0}, (vec3){0, 3, 0}, 1);
    mesh_sheet(&builder.statics, vec_raise(HINGE, 2.1F), (vec3){0.9F, 0, 0}, (vec3){0, 0.9F, 0}, 1);
    list *door = add_jointed(&builder, HINGE, JOINT_HINGE, (vec3){0, 1, 0}, min, 100);
    builder.objects[0].joint.locked = locked;
    mesh_sheet(door, (vec3){0, 0, 0}, (vec3){0.9F, 0, 0}, (vec3){0, 2.1F, 0}, 1);
    mesh_cylinder(door, vec_raise(vec_sub(HANDLE, HINGE), -0.12F), 0.014F, 0.24F, 10, true);
    return builder;
}

static play *start(scene_builder builder, int run, test_user **user) {
    play *play = play_start(builder);
    play->dt = STEP_TIMES[run % 3];
    play->random.state = run;
    *user = play_join(play);
    (*user)->hands[HAND_LEFT].noise = (*user)->hands[HAND_RIGHT].noise = run & 1 ? 0.002F : 0;
    return play;
}

static float value_of(const play *play) {
    return play_object(play, 1).value;
}

// Takes a handle with the right hand: a controller in some runs, and bare fingers in the others.
static test_hand *take_handle(play *play, test_user *user, vec3 handle, bool controller) {
    test_hand *right = &user->hands[HAND_RIGHT];
    if (controller)
        story_squeeze(play, user, HAND_RIGHT, vec_add(handle, (vec3){0, 0, 0.02F}));
    else
        story_take(play, user, HAND_RIGHT, handle, 1);
    ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
    return right;
}

// A wrist after a turn about a point. Given a `grip`, that goes round and the wrist keeps its
// bearing.
static pose circled(pose wrist, pose turn, const vec3 *grip) {
    vec3 arm = vec_sub(grip ? *grip : wrist.position, turn.position);
    return (pose){vec_add(wrist.position, vec_sub(quat_rotate(turn.rotation, arm), arm)),
                  grip ? wrist.rotation : quat_unit(quat_mul(turn.rotation, wrist.rotation))};
}

static void swing_door(play *play, test_hand *moved, float angle, float seconds) {
    float steps = ceilf(seconds / play->dt);
    for (int i = 0; i < (int)steps; i++) {
        moved->wrist =
            circled(moved->wrist, (pose){HINGE, quat_about((vec3){0, 1, 0}, angle / steps)}, NULL);
        play_step(play);
    }
}

START_TEST(a_thin_locked_door_lets_nothing_through_however_long_it_is_pushed) {
    for (int run = 0; run < 6; run++) {
        test_user *user;
        play *play = start(with_door(-100, true), run, &user);
        user->hands[HAND_LEFT].tracked = true;
        user->hands[HAND_LEFT].wrist.position = (vec3){0, 1.3F, -0.2F};
        for (int i = 0; i < (int)(3 / play->dt); i++) {
            user->hands[HAND_LEFT].wrist.position =
                vec_add((vec3){0, 1.3F, -1.1F}, random_point(&play->random, 0.3F));
            user->input.head.position.z = -0.4F * (float)(i / 20 % 2);
            play_walk(play, user, 0, -5, play->dt);
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                if (user->seen.hands[HAND_LEFT].joints[joint].z < HINGE.z)
                    ck_abort_msg("a hand is through the door in run %d", run);
        }
        ck_assert_float_gt(user->seen.head.position.z, HINGE.z);
        ck_assert_uint_ne(user->rig.bump & 1U << BUMP_FRONT, 0);
        story_teleport(play, user, (vec3){0, 0, -3}, 0.1F);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_BLOCKED), 1);
        ck_assert_uint_eq(world_object_changed(play->world, 1), 0);
        play_end(play);
    }
}

START_TEST(a_grasp_on_a_locked_door_is_refused_once) {
    test_user *user;
    play *play = start(with_door(-100, true), 1, &user);
    story_squeeze(play, user, HAND_RIGHT, vec_add(HANDLE, (vec3){0, 0, 0.02F}));
    swing_door(play, &user->hands[HAND_RIGHT], -0.3F, 0.5F);
    ck_assert_int_eq(play->event_count, 1);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_LOCKED), 1);
    ck_assert_float_eq(value_of(play), 0);
    play_end(play);
}

static void assert_way_is_open(play *play, test_user *user) {
    user->hands[HAND_LEFT].tracked = user->hands[HAND_RIGHT].tracked = false;
    play_walk(play, user, -user->seen.feet.x + 0.1F, 0, 1);
    play_walk(play, user, 0, -2, 2);
    ck_assert_float_lt(user->seen.feet.z, -3);
    story_teleport(play, user, (vec3){0.1F, 0, 2}, 0.1F);
    ck_assert_float_eq_tol(user->seen.feet.z, 2, 1e-4F);
}

START_TEST(a_door_is_opened_by_its_handle_and_walked_through) {
    for (int run = 0; run < 12; run++) {
        test_user *user;
        scene_builder builder = with_door(-100, false);
        builder.spawn = (vec3){0.75F, 0, 0.1F};
        play *play = start(builder, run, &user);
        test_hand *right = take_handle(play, user, HANDLE, run & 2);
        swing_door(play, right, -85 * DEGREE - value_of(play), run < 6 ? 1.5F : 0.3F);
        ck_assert_float_eq_tol(value_of(play), -85 * DEGREE, 0.03F);
        vec3 edge = pose_apply(play_object(play, 1).pose, (vec3){0.9F, 0, 0});
        ck_assert_float_eq_tol(edge.z, HINGE.z - 0.9F * sinf(value_of(play)), 1e-4F);
        right->tracked = false;
        play_wait(play, 1.2F);
        float left_at = value_of(play);
        ck_assert_uint_eq(play_object(play, 1).holder, 0);
        assert_way_is_open(play, user);
        ck_assert_float_eq(value_of(play), left_at);
        play_end(play);
    }
}

START_TEST(fingers_push_a_door_open_only_if_it_may_be_pushed) {
    for (int run = 0; run < 12; run++) {
        test_user *user;
        scene_builder builder = with_door(0, false);
        builder.objects[0].push = run < 9;
        play *play = start(builder, run, &user);
        test_hand *left = &user->hands[HAND_LEFT];
        left->tracked = true;
        left->wrist = (pose){{0.1F, 1.3F, -0.3F}, quat_about((vec3){1, 0, 0}, run & 2 ? 1.2F : 0)};
        play_reach(play, left, (vec3){0.1F, 1.3F, -0.8F}, 0, run < 6 ? 1 : 0.15F);
        play_reach(play, left, (vec3){-0.4F, 1.3F, -1.1F}, 0, 0.6F);
        if (builder.objects[0].push) {
            ck_assert_float_gt(value_of(play), 80 * DEGREE);
            ck_assert_uint_eq(play_object(play, 1).holder, 0);
            assert_way_is_open(play, user);
        } else {
            ck_assert_float_eq(value_of(play), 0);
        }
        play_end(play);
    }
}

START_TEST(a_door_that_is_swung_at_someone_stops_at_them) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = with_door(-100, false);
        builder.spawn = (vec3){0.8F, 0, -0.2F};
        test_user *user;
        play *play = start(builder, run, &user);
        test_user *other = play_join(play);
        story_teleport(play, other, (vec3){-0.15F, 0, 0.2F + 0.1F * (float)(run % 2)}, 0.1F);
        if (run & 2)
            story_move_head(play, other, (vec3){0, 0.9F, 0}, 0.2F);
        avatar_view before = other->seen;
        test_hand *right = take_handle(play, user, HANDLE, true);
        swing_door(play, right, -95 * DEGREE, run < 6 ? 1 : play->dt);
        play_step(play);
        ck_assert(value_of(play) < -40 * DEGREE && value_of(play) > -70 * DEGREE);
        ck_assert(vec_equal(other->seen.feet, before.feet));
        ck_assert(vec_equal(other->seen.head.position, before.head.position));
        play_wait(play, 0.5F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_STUCK), 1);
        play_walk(play, other, 0, 1, 1);
        ck_assert_float_gt(other->seen.feet.z, 1.1F);
        play_end(play);
    }
}

START_TEST(a_hand_that_pushes_two_drawers_at_once_is_seen_to_move_both) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = builder_with_floor();
        for (int i = 0; i < 2; i++) {
            props_box(&builder, (vec3){i ? 0.1F : -0.1F, 1, -0.6F}, (vec3){0.198F, 0.3F, 0.1F});
            props_joint(&builder, JOINT_SLIDER, (vec3){0, 0, -1}, 0, 0.3);
        }
        play *play = props_start(builder, run);
        test_hand *right = &play->users->hands[HAND_RIGHT];
        *right = (test_hand){.tracked = true, .wrist = {{0, 1.15F, -0.3F}, QUAT_IDENTITY}};
        float values[2] = {0};
        for (; right->wrist.position.z > -0.55F; right->wrist.position.z -= 0.6F * play->dt) {
            play_step(play);
            for (uint32_t id = 1; id <= 2; id++) {
                float value = play_object(play, id).value;
                ck_assert(value == values[id - 1] ||
                          world_object_changed(play->world, id) == world_tick(play->world));
                values[id - 1] = value;
            }
        }
        ASSERT_BETWEEN(min_f(values[0], values[1]), 0.08, 0.3, run);
        play_end(play);
    }
}

START_TEST(a_door_stays_in_the_hand_through_a_glitch) {
    for (int run = 0; run < 6; run++) {
        test_user *user;
        play *play = start(with_door(-100, false), run, &user);
        play->dt = run < 3 ? 1.0F / 30 : play->dt;
        test_hand *right = take_handle(play, user, HANDLE, run % 2);
        play_wait(play, 0.2F);
        float before = value_of(play);
        vec3 real = right->wrist.position;
        right->wrist.position = (vec3){0, 0, 0};
        play_wait(play, min_f(10 * play->dt, 0.33F));
        right->wrist.position = real;
        play_wait(play, 0.5F);
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_float_eq_tol(value_of(play), before, 2 * DEGREE);
        play_end(play);
    }
}

START_TEST(a_teleport_lets_go_of_a_door_and_does_not_land_in_one) {
    test_user *user;
    play *play = start(with_door(-100, false), 1, &user);
    take_handle(play, user, HANDLE, true);
    user->own_joints = true;
    float before = value_of(play);
    story_teleport(play, user, (vec3){0, 0, -0.5F}, 0.3F);
    ck_assert_float_eq_tol(user->seen.feet.z, HINGE.z - 0.45F * sinf(before) + 0.204F, 0.005F);
    story_teleport(play, user, (vec3){0, 0, 3}, 0.3F);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_STUCK), 1);
    ck_assert_float_eq_tol(value_of(play), before, 0.001F);
    play_end(play);
}

#define HUB ((vec3){0, 1.2F, -0.55F})

// A wheel that faces the spawn, with an upright bar on each side at `radius`, or one on its axis.
static scene_builder with_valve(float radius) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, (vec3){-2, 0, -0.7F}, (vec3){4, 0, 0}, (vec3){0, 3, 0}, 1);
    list *wheel = add_jointed(&builder, HUB, JOINT_HINGE, (vec3){0, 0, 1}, 0, 1080);
    for (int side = radius > 0 ? -1 : 1; side <= 1; side += 2)
        mesh_cylinder(wheel, (vec3){radius * (float)side, -0.05F, 0}, 0.014F, 0.1F, 10, true);
    return builder;
}

static void turn_valve(play *play, test_user *user, float radius, bool turns, float *angle,
                       float to) {
    // A steady wrist moves each point of the hand on a circle of its own, and the valve follows one
    // that may be on the bar's surface, 14 mm from its middle.
    float wobble = turns ? 0.15F : 0.05F + 2 * 0.014F / radius;
    float rate = (to > *angle ? 5.0F : -5.0F) * play->dt;
    for (; (to - *angle) / rate > 0.5F; *angle += rate) {
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            float arm = side == HAND_RIGHT ? radius : -radius;
            vec3 grip = vec_add(HUB, (vec3){arm * cosf(*angle), arm * sinf(*angle), 0});
            pose *wrist = &user->hands[side].wrist;
            *wrist = circled(*wrist, (pose){HUB, quat_about((vec3){0, 0, 1}, rate)},
                             turns ? NULL : &grip);
        }
        play_step(play);
        float value = value_of(play);
        if (value < 0 || value > 1080 * DEGREE + 1e-5F ||
            fabsf(value - clamp_f(*angle + rate, 0, 1080 * DEGREE)) > wobble)
            ck_abort_msg("the valve is at %g with the hand at %g", value, *angle + rate);
    }
}

START_TEST(a_valve_follows_three_revolutions_and_keeps_to_its_stops) {
    // By the rim, as a crank with a steady wrist, by the wrist alone, and with both hands.
    const struct {
        float radius;
        bool turns, both;
    } grips[] = {{0.16F, true, false}, {0.1F, false, false}, {0, true, false}, {0.2F, true, true}};
    for (int run = 0; run < 24; run++) {
        float radius = grips[run / 6].radius;
        bool turns = grips[run / 6].turns;
        test_user *user;
        play *play = start(with_valve(radius), run, &user);
        take_handle(play, user, vec_add(HUB, (vec3){radius, 0, 0}), run % 6 >= 4);
        if (grips[run / 6].both)
            story_take(play, user, HAND_LEFT, vec_add(HUB, (vec3){-radius, 0, 0}), 1);
        float angle = value_of(play);
        // A narrow wheel can be overrun by more than half a turn without the hand coming off.
        float overrun = radius > 0.11F ? 0.8F : 4;
        turn_valve(play, user, radius, turns, &angle, 1080 * DEGREE + overrun);
        ck_assert_float_eq_tol(value_of(play), 1080 * DEGREE, 1e-5F);
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
        int closings = play_count(play, EVENT_STOP, REASON_MIN);
        turn_valve(play, user, radius, turns, &angle, -0.5F);
        ck_assert_float_eq(value_of(play), 0);
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MIN), closings + 1);
        ck_assert_uint_eq(play_object(play, 1).holder, user->id);
        play_end(play);
    }
}

START_TEST(a_drawer_follows_along_its_runners_and_keeps_to_its_stops) {
    const vec3 handle = {0.3F, 1, -0.5F};
    for (int run = 0; run < 12; run++) {
        scene_builder builder = builder_with_floor();
        builder.spawn.x = 0.75F;
        list *drawer = add_jointed(&builder, handle, JOINT_SLIDER, (vec3){0, 0, 1}, 0, 0.4);
        mesh_cylinder(drawer, (vec3){0, -0.06F, 0}, 0.012F, 0.12F, 10, true);
        mesh_box(drawer, (vec3){-0.2F, -0.08F, -0.6F}, (vec3){0.2F, 0.08F, -0.12F});
        test_user *user;
        play *play = start(builder, run, &user);
        test_hand *right = take_handle(play, user, handle, run & 2);
        vec3 from = right->wrist.position;
        float first = value_of(play);
        const float pulls[] = {0.1F, 0.3F, 0.55F, 0.45F, 0.2F, -0.15F};
        for (int i = 0; i < 6; i++) {
            vec3 astray = random_point(&play->random, 0.05F);
            play_reach(play, right, vec_add(from, (vec3){astray.x, astray.y, pulls[i]}),
                       right->curl[1], run < 6 ? 0.4F : play->dt);
            ck_assert_float_eq_tol(value_of(play), clamp_f(first + pulls[i], 0, 0.4F), 0.015F);
            vec3 expected = {handle.x, handle.y, handle.z + value_of(play)};
            ck_assert_float_lt(vec_distance(play_object(play, 1).pose.position, expected), 1e-5F);
        }
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MAX), 1);
        ck_assert_int_eq(play->events[play->event_count - 1].reason, REASON_MIN);
        play_end(play);
    }
}

START_TEST(fingers_that_open_do_not_push_the_drawer_that_they_let_go_of) {
    const vec3 handle = {0.3F, 1, -0.5F};
    for (int run = 0; run < 6; run++) {
        scene_builder builder = builder_with_floor();
        builder.spawn.x = 0.75F;
        list *drawer = add_jointed(&builder, handle, JOINT_SLIDER, (vec3){0, 0, 1}, -0.4, 0.4);
        mesh_box(drawer, (vec3){-0.2F, -0.15F, -0.5F}, (vec3){0.2F, 0.15F, 0});
        test_user *user;
        play *play = start(builder, run, &user);
        test_hand *right = take_handle(play, user, handle, true);
        play_reach(play, right, vec_add(right->wrist.position, (vec3){0, 0, 0.1F}), 1, 0.3F);
        play_reach(play, right, vec_add(right->wrist.position, (vec3){0, 0, -0.02F}), 1, 0.1F);
        float left_at = value_of(play);
        play_reach(play, right, right->wrist.position, 0, 0.2F);
        play_wait(play, 0.5F);
        ck_assert(play_object(play, 1).holder == 0 && user->seen.hands[HAND_RIGHT].touching);
        ck_assert_float_eq_tol(value_of(play), left_at, 0.001F);
        play_reach(play, right, vec_add(right->wrist.position, (vec3){0, 0, -0.2F}), 0, 0.5F);
        ck_assert_float_lt(value_of(play), left_at - 0.15F);
        play_end(play);
    }
}

START_TEST(a_hatch_bears_a_walker_and_stays_shut_under_them) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-3, -0.1F, -0.3F}, (vec3){3, 0, 3});
    list *hatch = add_jointed(&builder, (vec3){0, 0, -1.5F}, JOINT_HINGE, (vec3){-1, 0, 0}, 0, 90);
    mesh_box(hatch, (vec3){-0.8F, -0.05F, 0}, (vec3){0.8F, 0, 1.2F});
    test_user *user;
    play *play = start(builder, 0, &user);
    test_user *other = play_join(play);
    play_walk(play, other, 0.5F, -1, 0.5F);
    story_teleport(play, other, (vec3){-0.5F, 0.2F, -1}, 0.5F);
    ck_assert(other->rig.grounded && vec_distance(other->seen.feet, (vec3){-0.5F, 0, -1}) < 1e-4F);
    story_move_head(play, user, (vec3){0, 0.9F, 0}, 0.2F);
    story_squeeze(play, user, HAND_RIGHT, (vec3){0.4F, 0.06F, -0.45F});
    test_hand *right = &user->hands[HAND_RIGHT];
    play_reach(play, right, vec_raise(right->wrist.position, 0.1F), 1, 0.3F);
    ck_assert_uint_eq(play_object(play, 1).holder, user->id);
    ck_assert_float_eq(value_of(play), 0);
    play_walk(play, other, 0, 1, 1.5F);
    ck_assert_float_gt(value_of(play), 0.05F);
    play_end(play);
}

// Every step is checked by play.h: no body, head or hand is in the door, and nobody goes through
// it.
START_TEST(two_users_who_wrestle_with_a_door_never_end_up_inside_it) {
    int grabs = 0;
    float swung = 0;
    for (int run = 0; run < 6; run++) {
        test_user *users[2];
        play *play = start(with_door(-100, false), run, &users[0]);
        play->objects_may_overtake = true;
        users[1] = play_join(play);
        for (int i = 0; i < 1000; i++) {
            test_user *user = users[i % 2];
            pose door = play_object(play, 1).pose;
            test_hand *right = &user->hands[HAND_RIGHT];
            if (i / 2 % 12 == 0) {
                vec3 way = vec_add(vec_sub(HINGE, user->seen.feet), random_point(&play->random, 2));
                user->input.move_x = way.x;
                user->input.move_z = way.z;
                right->wrist.position = pose_apply(door, vec_sub(HANDLE, HINGE));
                right->curl[FINGER_INDEX] = (float)(random_bits(&play->random) % 3 > 0);
            }
            right->tracked = right->controller = true;
            right->wrist.position =
                vec_add(right->wrist.position, random_point(&play->random, 0.08F));
            float before = value_of(play);
            play_step(play);
            swung += fabsf(value_of(play) - before);
        }
        grabs += play_count(play, EVENT_GRAB, REASON_NONE);
        play_end(play);
    }
    ck_assert_int_gt(grabs, 20);
    ck_assert_float_gt(swung, 20);
}

TEST_CASE(joints, fingers_that_open_do_not_push_the_drawer_that_they_let_go_of,
          a_thin_locked_door_lets_nothing_through_however_long_it_is_pushed,
          a_grasp_on_a_locked_door_is_refused_once,
          a_door_is_opened_by_its_handle_and_walked_through,
          fingers_push_a_door_open_only_if_it_may_be_pushed,
          a_door_that_is_swung_at_someone_stops_at_them,
          a_hand_that_pushes_two_drawers_at_once_is_seen_to_move_both,
          a_door_stays_in_the_hand_through_a_glitch,
          a_teleport_lets_go_of_a_door_and_does_not_land_in_one,
          a_valve_follows_three_revolutions_and_keeps_to_its_stops,
          a_drawer_follows_along_its_runners_and_keeps_to_its_stops,
          a_hatch_bears_a_walker_and_stays_shut_under_them,
          two_users_who_wrestle_with_a_door_never_end_up_inside_it)
