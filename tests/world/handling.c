// Holds under strain: lost tracking, two hands, a second user, walls, and a rig that moves.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define BOTTLE ((vec3){0, TABLE_TOP + 0.11F, -0.5F})

static const float STEP_TIMES[] = {1.0F / 120, 1.0F / 60, 1.0F / 30};

static vec3 place_of(const play *play) {
    return play_object(play, 1).pose.position;
}

static void shift(play *play, test_hand *moved, vec3 by, float seconds) {
    play_reach(play, moved, vec_add(moved->wrist.position, by), moved->curl[FINGER_INDEX], seconds);
}

// A user who holds a bottle 0.2 m over the table, in a bare right hand or, in some runs, a
// controller.
static play *start_holding(scene_builder builder, int run, test_user **user) {
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, run & 1 ? 0.02F : 0.035F);
    play *play = play_start(builder);
    play->dt = STEP_TIMES[run % 3];
    play->random.state = run;
    *user = play_join(play);
    (*user)->hands[HAND_RIGHT].noise = run & 2 ? 0.002F : 0;
    if (run & 4)
        story_squeeze(play, *user, HAND_RIGHT, vec_add(BOTTLE, (vec3){0.02F, 0, 0.03F}));
    else
        story_take(play, *user, HAND_RIGHT, BOTTLE, 1);
    shift(play, &(*user)->hands[HAND_RIGHT], (vec3){0, 0.2F, 0}, 0.4F);
    ck_assert_uint_eq(play_object(play, 1).holder, (*user)->id);
    return play;
}

// Lets it fall, and checks that it was given no speed of its own.
static void assert_falls_straight(play *play) {
    vec3 from = place_of(play);
    play->objects_may_overtake = true;
    play_wait(play, 0.1F);
    ck_assert_float_lt(place_of(play).y, from.y - 0.03F);
    ck_assert_float_lt(vec_length(vec_level(vec_sub(place_of(play), from))), 0.005F);
}

START_TEST(a_short_gap_in_tracking_keeps_the_hold_and_throws_nothing) {
    for (int run = 0; run < 12; run++) {
        test_user *user;
        play *play = start_holding(story_table(), run, &user);
        test_hand *right = &user->hands[HAND_RIGHT];
        shift(play, right, (vec3){-0.2F, 0, 0}, 0.1F);
        vec3 before = place_of(play);
        right->tracked = false;
        shift(play, right, (vec3){0.3F, 0, 0}, run < 6 ? 0.1F : 0.8F);
        ck_assert(!user->seen.hands[HAND_RIGHT].tracked && play_object(play, 1).holder);
        ck_assert_float_lt(vec_distance(place_of(play), before), 0.01F);
        right->tracked = true;
        play_step(play);
        ck_assert_float_eq_tol(place_of(play).x, before.x + 0.3F, 0.02F);
        ck_assert_int_eq(play->event_count, 1);
        play->objects_may_overtake = true;
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            right->curl[finger] = 0;
        for (int i = 0; i < 12 && play_object(play, 1).holder; i++)
            play_step(play);
        assert_falls_straight(play);
        play_end(play);
    }
}

START_TEST(a_long_gap_lets_go_gently_even_of_a_hand_that_was_moving_fast) {
    for (int run = 0; run < 12; run++) {
        test_user *user;
        play *play = start_holding(story_table(), run, &user);
        shift(play, &user->hands[HAND_RIGHT], (vec3){0.4F, 0.1F, 0}, 0.1F);
        user->hands[HAND_RIGHT].tracked = false;
        float seconds = 0;
        for (; play_object(play, 1).holder && seconds < 2; seconds += play->dt)
            play_step(play);
        ck_assert_float_eq_tol(seconds, 1, 0.05F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), 1);
        assert_falls_straight(play);
        play_end(play);
    }
}

// Closes or opens a hand, during which the object must be held and barely move from step to step.
static void curl_with_no_jump(play *play, test_hand *moved, float curl) {
    vec3 first = place_of(play);
    for (int left = (int)(0.3F / play->dt); left > 0; left--) {
        vec3 before = place_of(play);
        float next = moved->curl[FINGER_INDEX] + (curl - moved->curl[FINGER_INDEX]) / (float)left;
        play_reach(play, moved, moved->wrist.position, next, play->dt);
        ck_assert_uint_ne(play_object(play, 1).holder, 0);
        ck_assert_float_lt(vec_distance(place_of(play), before), moved->noise > 0 ? 0.02F : 0.002F);
    }
    ck_assert_float_lt(vec_distance(place_of(play), first), 0.025F);
}

START_TEST(a_tool_is_handed_over_and_back_with_no_drop_or_jump) {
    for (int run = 0; run < 12; run++) {
        test_user *giver;
        play *play = start_holding(story_table(), run % 4 + run / 4 * 8, &giver);
        play->objects_may_overtake = run & 2; // A trembling tool may nudge into the waiting hand.
        test_user *taker = play_join(play);
        test_hand *hands[2] = {&giver->hands[HAND_RIGHT], &taker->hands[HAND_LEFT]};
        hands[1]->noise = hands[0]->noise;
        story_approach(play, taker, HAND_LEFT, vec_raise(place_of(play), 0.18F));
        for (int pass = 0; pass < 2; pass++) {
            curl_with_no_jump(play, hands[!pass], GRIP_CURL);
            ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), pass + 1);
            curl_with_no_jump(play, hands[pass], 0);
            ck_assert_uint_eq(play_object(play, 1).holder, pass ? giver->id : taker->id);
        }
        play_end(play);
    }
}

START_TEST(a_waiting_hand_takes_nothing_that_has_gone_behind_a_pane) {
    scene_builder builder = story_table();
    mesh_sheet(&builder.statics, (vec3){-1, 1.3F, -0.56F}, (vec3){2, 0, 0}, (vec3){0, 1, 0}, 1);
    props_box(&builder, (vec3){0, 1.1F, -0.6F}, (vec3){0.04F, 0.04F, 0.04F});
    play *play = props_start(builder, 0);
    play->objects_may_overtake = true;
    test_user *waiter = play_join(play);
    test_hand *giving = props_take(play, 1, (vec3){0, 1.12F, -0.62F});
    test_hand *waiting = story_squeeze(play, waiter, HAND_LEFT, (vec3){0, 1.12F, -0.51F});
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), 1);
    for (int step = 0; step < 30; step++) {
        waiting->wrist.position.y += 0.01F;
        shift(play, giving, (vec3){0, 0.01F, 0}, play->dt);
    }
    play_reach(play, giving, giving->wrist.position, 0, 0.1F);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_OPENED), 1);
    ck_assert_uint_eq(waiter->seen.hands[HAND_LEFT].holding, 0);
    play_end(play);
}

START_TEST(a_squeeze_that_lasts_through_a_missed_frame_is_no_new_one) {
    scene_builder builder = story_table();
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
    play *play = props_start(builder, 0);
    test_hand *right = story_squeeze(play, play->users, HAND_RIGHT, vec_raise(BOTTLE, 0.4F));
    play_wait(play, 0.5F);
    shift(play, right, (vec3){0.06F, -0.4F, 0}, 0.5F);
    right->tracked = false;
    play_step(play);
    right->tracked = true;
    play_wait(play, 0.3F);
    ck_assert_int_eq(play->event_count, 0);
    play_reach(play, right, right->wrist.position, 0, 0.1F);
    play_reach(play, right, right->wrist.position, 1, 0.1F);
    ck_assert_uint_eq(play_object(play, 1).holder, play->users->id);
    play_end(play);
}

// A pole that stands on the table, in both of a user's hands: the right one 0.4 m under the left.
static play *start_with_pole(scene_builder builder, int run, test_user **user) {
    mesh_cylinder(builder_object(&builder, (vec3){0, TABLE_TOP, -0.5F}), (vec3){0, 0, 0}, 0.02F,
                  0.7F, 12, true);
    play *play = play_start(builder);
    play->dt = STEP_TIMES[run % 3];
    *user = play_join(play);
    for (int turn = 0; turn < HAND_SIDES; turn++) {
        hand_side side = (turn + run) % 2;
        story_take(play, *user, side, vec_raise(BOTTLE, side == HAND_LEFT ? 0.4F : 0), 1);
    }
    ck_assert_uint_eq(play_object(play, 1).hands, 3);
    return play;
}

static void shift_both(play *play, test_user *user, vec3 left, vec3 right, float seconds) {
    float steps = roundf(seconds / play->dt);
    for (int i = 0; i < (int)steps; i++) {
        user->hands[HAND_LEFT].wrist.position =
            vec_mad(user->hands[HAND_LEFT].wrist.position, left, 1 / steps);
        shift(play, &user->hands[HAND_RIGHT], vec_scale(right, 1 / steps), play->dt);
    }
}

START_TEST(two_hands_steer_a_tool_between_them_and_either_can_let_go) {
    for (int run = 0; run < 12; run++) {
        test_user *user;
        play *play = start_with_pole(story_table(), run, &user);
        shift_both(play, user, (vec3){0, 0.2F, 0}, (vec3){0, 0.2F, 0}, 0.5F);
        ck_assert_float_eq_tol(place_of(play).y, TABLE_TOP + 0.2F, 0.02F);
        // The upper hand goes over by 45 degrees about the lower one, and neither wrist turns.
        shift_both(play, user, (vec3){-0.283F, -0.117F, 0}, (vec3){0, 0, 0}, 0.5F);
        vec3 axis = quat_rotate(play_object(play, 1).pose.rotation, (vec3){0, 1, 0});
        ck_assert_float_lt(vec_distance(axis, (vec3){-0.707F, 0.707F, 0}), 0.1F);

        hand_side going = run / 6;
        curl_with_no_jump(play, &user->hands[going], 0);
        ck_assert_uint_eq(play_object(play, 1).hands, 1U << !going);
        ck_assert_int_eq(play->event_count, 3);
        play_end(play);
    }
}

START_TEST(a_two_handed_hold_outlives_one_hand_being_lost_or_pulled_away) {
    for (int run = 0; run < 8; run++) {
        test_user *user;
        play *play = start_with_pole(story_table(), run, &user);
        play->objects_may_overtake = true;
        shift_both(play, user, (vec3){0, 0.2F, 0}, (vec3){0, 0.2F, 0}, 0.5F);
        if (run & 2) {
            shift_both(play, user, (vec3){0, 0.7F, 0}, (vec3){0, 0, 0}, 0.5F);
            play_wait(play, 0.6F);
        } else {
            user->hands[HAND_LEFT].tracked = false;
            vec3 before = place_of(play);
            shift(play, &user->hands[HAND_RIGHT], (vec3){0.4F, 0, 0}, 1.2F);
            ck_assert_float_lt(vec_distance(place_of(play), vec_add(before, (vec3){0.4F, 0, 0})),
                               0.03F);
        }
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, run & 2 ? REASON_STUCK : REASON_UNTRACKED),
                         1);
        ck_assert_int_eq(play->event_count, 3);
        ck_assert_uint_eq(play_object(play, 1).holder, user->id);
        play_end(play);
    }
}

// play.h checks at every step that neither hand is in the wall or in the pole.
START_TEST(a_tool_in_two_hands_stops_when_either_hand_meets_a_wall) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, (vec3){0.25F, 0, -2}, (vec3){0, 0, 3}, (vec3){0, 3, 0}, 1);
        test_user *user;
        play *play = start_with_pole(builder, run, &user);
        shift_both(play, user, (vec3){0.3F, 0.1F, 0}, (vec3){0.3F, 0.1F, 0},
                   run < 3 ? 0.5F : 0.04F);
        shift_both(play, user, (vec3){0, 0.1F, 0.1F}, (vec3){0, 0.1F, 0.1F}, 0.3F);
        ck_assert_uint_eq(play_object(play, 1).hands, 3);
        ck_assert_double_lt(play_hand_gap(play, &user->seen.hands[HAND_RIGHT], 0), 0.003);
        ck_assert_float_eq_tol(place_of(play).y, TABLE_TOP + 0.2F, 0.02F);
        play_end(play);
    }
}

START_TEST(a_tool_pushed_into_a_wall_stops_with_the_hand_and_rests_there_however_deep_that_goes) {
    for (int run = 0; run < 24; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, (vec3){-0.3F, 0, -2}, (vec3){0, 0, 3}, (vec3){0, 3, 0}, 1);
        test_user *user;
        play *play = start_holding(builder, run, &user);
        test_hand *right = &user->hands[HAND_RIGHT];
        vec3 grip = vec_sub(user->seen.hands[HAND_RIGHT].joints[0], place_of(play));
        shift(play, right, (vec3){-0.4F, 0, 0}, run < 12 ? 1 : 0.04F);
        play_wait(play, 0.5F);
        ck_assert_uint_eq(user->seen.hands[HAND_RIGHT].holding, 1);
        ck_assert_float_eq_tol(place_of(play).x, -0.25F, 0.04F);
        ck_assert_float_eq_tol(vec_distance(user->seen.hands[HAND_RIGHT].joints[0], place_of(play)),
                               vec_length(grip), 0.001F);
        shift(play, right, (vec3){-0.3F, 0, 0}, 0.1F);
        vec3 resting = place_of(play);
        for (int left = (int)(1 / play->dt); left > 0; left--) {
            play_step(play);
            ck_assert_float_lt(vec_distance(place_of(play), resting), 0.03F);
        }
        ck_assert_float_eq_tol(place_of(play).x, -0.25F, 0.04F);
        shift(play, right, (vec3){0.7F, 0, 0}, 0.3F);
        ck_assert_float_eq_tol(place_of(play).x, 0, 0.04F);
        ck_assert_int_eq(play->event_count, 1);
        play_end(play);
    }
}

static void snap_turn(play *play, test_user *user, float yaw) {
    user->input.has_yaw = true;
    user->input.yaw = yaw;
    play_wait(play, 0.3F);
}

static void assert_held_as_before(play *play, test_user *user, vec3 from_head) {
    vec3 expected = pose_apply(
        (pose){user->seen.head.position, quat_about((vec3){0, 1, 0}, user->rig.yaw)}, from_head);
    ck_assert_int_eq(play->event_count, 1);
    ck_assert_float_lt(vec_distance(place_of(play), expected), 0.03F);
}

START_TEST(a_tool_comes_along_on_a_run_a_snap_turn_and_a_teleport_and_is_not_thrown) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = story_table();
        // A pillar that a half turn at z = 5 swings the tool straight into.
        mesh_box(&builder.statics, (vec3){-0.5F, 0, 4.7F}, (vec3){-0.21F, 3, 5.3F});
        test_user *user;
        play *play = start_holding(builder, run, &user);
        vec3 from_head = vec_sub(place_of(play), user->seen.head.position);
        user->own_joints = true; // From here the hand stays as it is in tracking space.
        play_walk(play, user, 0, 5, 1);
        assert_held_as_before(play, user, from_head);
        snap_turn(play, user, 0.5F);
        snap_turn(play, user, 2.7F);
        snap_turn(play, user, VEC_PI);
        assert_held_as_before(play, user, from_head);
        story_teleport(play, user, (vec3){6, 0, 8}, play->dt);
        assert_held_as_before(play, user, from_head);
        user->own_joints = false;
        test_hand *right = &user->hands[HAND_RIGHT];
        right->wrist = pose_compose((pose){user->rig.origin, quat_about((vec3){0, 1, 0}, VEC_PI)},
                                    right->wrist);
        play->objects_may_overtake = true;
        for (int i = 0; i < 12 && play_object(play, 1).holder; i++)
            play_reach(play, right, right->wrist.position, 0, play->dt);
        assert_falls_straight(play);
        play_end(play);
    }
}

START_TEST(a_teleport_up_to_a_wall_keeps_the_tool_on_this_side_and_in_both_hands) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = story_table();
        mesh_sheet(&builder.statics, (vec3){3, 0, 0}, (vec3){5, 0, 0}, (vec3){0, 3, 0}, 1);
        test_user *user;
        play *play =
            run < 3 ? start_holding(builder, run, &user) : start_with_pole(builder, run, &user);
        uint32_t hands = play_object(play, 1).hands;
        user->own_joints = true;
        story_teleport(play, user, (vec3){5, 0, 0.45F}, 1);
        ck_assert_uint_eq(play_object(play, 1).hands, hands);
        ck_assert_float_lt(vec_distance(vec_level(place_of(play)), (vec3){5, 0, 0.06F}), 0.07F);
        play_end(play);
    }
}

START_TEST(a_tool_behind_a_wall_or_a_shut_door_is_not_taken) {
    for (int run = 0; run < 48; run++) {
        bool appears = run & 1;
        bool controller = run & 2;
        scene_builder builder = story_table();
        story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
        list *wall = run & 4 ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics;
        builder.objects[1].joint =
            (source_joint){.type = JOINT_HINGE, .axis = {0, 1, 0}, .max = 90, .locked = true};
        mesh_sheet(wall, (vec3){-2, 0, run & 8 ? -0.468F : -0.21F}, (vec3){4, 0, 0},
                   (vec3){0, 3, 0}, 1);
        play *play = play_start(builder);
        play->dt = STEP_TIMES[run % 3];
        test_user *user = play_join(play);
        pose grip =
            controller ? (pose){BOTTLE, QUAT_IDENTITY} : story_grip_around(HAND_RIGHT, BOTTLE);
        test_hand *right = &user->hands[HAND_RIGHT];
        *right =
            (test_hand){.tracked = true, .controller = controller, .wrist = grip, .noise = 0.002F};
        right->wrist.position.z += appears ? 0 : 0.6F;
        for (int again = 0; again < 2; again++) {
            play_reach(play, right, grip.position, 0, 0.3F);
            play_reach(play, right, grip.position, 1, 0.3F);
        }
        ck_assert_int_eq(play_count(play, EVENT_GRAB, REASON_NONE), 0);
        ck_assert_uint_eq(world_object_changed(play->world, 1), 0);
        play_end(play);
    }
}

// Carries the bottle's base to a point, and opens the hand there.
static void put_at(play *play, test_user *user, vec3 point) {
    test_hand *right = &user->hands[HAND_RIGHT];
    shift(play, right, vec_sub(point, place_of(play)), 0.4F);
    play_wait(play, 0.2F);
    play->objects_may_overtake = true;
    play_reach(play, right, right->wrist.position, 0, 0.2F);
    play_wait(play, 1);
}

static scene_builder with_socket(vec3 position, uint32_t only) {
    scene_builder builder = story_table();
    builder.sockets[0].position = position;
    builder.sockets[0].radius = 0.1F;
    builder.sockets[builder.socket_count++].only = only;
    return builder;
}

#define HOOK ((vec3){0.3F, 1.3F, -0.6F})

START_TEST(a_tool_that_is_let_go_at_its_socket_sits_in_it_until_it_is_taken_out) {
    for (int run = 0; run < 8; run++) {
        test_user *user;
        play *play = start_holding(with_socket(HOOK, run % 2), run, &user);
        put_at(play, user,
               vec_add(HOOK, run & 2 ? (vec3){0.05F, 0.03F, 0} : (vec3){0, -0.15F, 0.03F}));
        ck_assert(vec_equal(place_of(play), HOOK) && world_at_rest(play->world));
        ck_assert_uint_eq(play_object(play, 1).socket, 1);
        step_event in_socket = play->events[2];
        ck_assert(in_socket.kind == EVENT_SOCKET && in_socket.socket == 1 &&
                  in_socket.object == 1 && in_socket.user == user->id);

        user->hands[HAND_RIGHT].tracked = false;
        story_take(play, user, HAND_LEFT, vec_raise(HOOK, 0.11F), 1);
        ck_assert(play->event_count == 5 && play->events[4].kind == EVENT_UNSOCKET &&
                  play->events[4].socket == 1);
        ck_assert_uint_eq(play_object(play, 1).socket, 0);
        play_end(play);
    }
}

START_TEST(a_socket_leaves_to_fall_what_is_too_far_not_its_own_second_or_behind_a_wall) {
    enum { TOO_FAR, NOT_ITS_OWN, SECOND, BEHIND_A_WALL, CASES };
    for (int why = 0; why < CASES; why++) {
        scene_builder builder = with_socket(HOOK, why == NOT_ITS_OWN ? 2 : 0);
        story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
        vec3 other = why == SECOND ? vec_add(HOOK, (vec3){0, 0.02F, -0.09F})
                                   : (vec3){-0.8F, TABLE_TOP, -0.9F};
        mesh_box(builder_object(&builder, other), (vec3){-0.01F, 0, -0.01F},
                 (vec3){0.01F, 0.02F, 0.01F});
        if (why == BEHIND_A_WALL)
            mesh_sheet(&builder.statics, (vec3){0.1F, 1.2F, HOOK.z + 0.025F}, (vec3){1, 0, 0},
                       (vec3){0, 1, 0}, 1);
        play *play = play_start(builder);
        ck_assert_uint_eq(play_object(play, 2).socket, why == SECOND);
        test_user *user = play_join(play);
        story_take(play, user, HAND_RIGHT, BOTTLE, 1);
        put_at(play, user, vec_add(HOOK, (vec3){0, 0, why == TOO_FAR ? 0.14F : 0.085F}));
        ck_assert_int_eq(play_count(play, EVENT_SOCKET, REASON_NONE), 0);
        ck_assert_float_lt(place_of(play).y, TABLE_TOP + 0.05F);
        ck_assert(vec_equal(play_object(play, 2).pose.position, other));
        play_end(play);
    }
}

TEST_CASE(handling, a_waiting_hand_takes_nothing_that_has_gone_behind_a_pane,
          a_squeeze_that_lasts_through_a_missed_frame_is_no_new_one,
          a_short_gap_in_tracking_keeps_the_hold_and_throws_nothing,
          a_long_gap_lets_go_gently_even_of_a_hand_that_was_moving_fast,
          a_tool_is_handed_over_and_back_with_no_drop_or_jump,
          two_hands_steer_a_tool_between_them_and_either_can_let_go,
          a_two_handed_hold_outlives_one_hand_being_lost_or_pulled_away,
          a_tool_in_two_hands_stops_when_either_hand_meets_a_wall,
          a_tool_pushed_into_a_wall_stops_with_the_hand_and_rests_there_however_deep_that_goes,
          a_tool_comes_along_on_a_run_a_snap_turn_and_a_teleport_and_is_not_thrown,
          a_teleport_up_to_a_wall_keeps_the_tool_on_this_side_and_in_both_hands,
          a_tool_behind_a_wall_or_a_shut_door_is_not_taken,
          a_tool_that_is_let_go_at_its_socket_sits_in_it_until_it_is_taken_out,
          a_socket_leaves_to_fall_what_is_too_far_not_its_own_second_or_behind_a_wall)
