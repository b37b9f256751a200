// Grasping, carrying and letting go, and who holds what.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

#define BOTTLE ((vec3){0, TABLE_TOP + 0.11F, -0.5F})
#define RESTING 0.002F // An object at rest is within this of what it lies on.

static play *start_with_bottle(float radius) {
    scene_builder builder = story_table();
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, radius);
    return play_start(builder);
}

static vec3 wrist_plus(const test_user *user, hand_side side, vec3 motion) {
    return vec_add(user->hands[side].wrist.position, motion);
}

static void wait_for_rest(play *play) {
    for (int i = 0; i < 900 && !world_at_rest(play->world); i++)
        play_step(play);
    ck_assert(world_at_rest(play->world));
}

static float lowest_point(const play *play, uint32_t id) {
    const list *mesh = &play->builder.objects[id - 1].mesh;
    float lowest = INFINITY;
    for (size_t i = 0; i < 3 * mesh->count; i++)
        lowest = min_f(lowest, pose_apply(play_object(play, id).pose,
                                          ((const triangle *)mesh->items)[i / 3].corner[i % 3])
                                   .y);
    return lowest;
}

START_TEST(a_bottle_is_taken_with_no_jump_carried_and_put_down) {
    for (int run = 0; run < 24; run++) {
        hand_side side = run & 1 ? HAND_LEFT : HAND_RIGHT;
        play *play = start_with_bottle((float[]){0.02F, 0.03F, 0.04F}[run % 3]);
        play->dt = run & 4 ? 1.0F / 90 : 1.0F / 30;
        play->random.state = run;
        test_user *user = play_join(play);
        test_hand *taking = &user->hands[side];
        taking->noise = run & 2 ? 0.002F : 0;
        story_approach(play, user, side, BOTTLE);
        ck_assert_int_eq(play->event_count, 0);
        while (!user->seen.hands[side].holding && taking->curl[0] < GRIP_CURL)
            play_reach(play, taking, taking->wrist.position, taking->curl[0] + 2 * play->dt,
                       play->dt);
        ck_assert_uint_eq(play_object(play, 1).holder, user->id);
        ck_assert_uint_eq(play_object(play, 1).hands, 1U << side);
        ck_assert_float_lt(
            vec_distance(play_object(play, 1).pose.position, vec_raise(BOTTLE, -0.11F)), 0.001F);

        play_reach(play, taking, wrist_plus(user, side, (vec3){0.3F, 0.3F, 0}), GRIP_CURL, 0.5F);
        play_wait(play, 1);
        ck_assert_float_lt(
            vec_distance(play_object(play, 1).pose.position, (vec3){0.3F, TABLE_TOP + 0.3F, -0.5F}),
            0.025F);
        play_reach(play, taking, wrist_plus(user, side, (vec3){0, -0.31F, 0}), GRIP_CURL, 0.5F);
        ck_assert_int_eq(play->event_count, 1);

        play->objects_may_overtake = true; // It settles while the fingers are still on it.
        play_reach(play, taking, taking->wrist.position, 0, 0.2F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_OPENED), 1);
        wait_for_rest(play);
        pose rest = play_object(play, 1).pose;
        ck_assert_float_eq_tol(rest.position.y, TABLE_TOP, RESTING);
        ck_assert_float_eq_tol(rest.position.x, 0.3F, 0.03F);
        ck_assert_float_gt(quat_rotate(rest.rotation, (vec3){0, 1, 0}).y, 0.999F);
        ck_assert_int_eq(play->event_count, 2);
        play_end(play);
    }
}

// Two users close on the bottle at once, one hand above the other. Returns the one who holds it.
static test_user *contest(play *play, bool first_is_higher) {
    test_user *users[2] = {play_join(play), play_join(play)};
    for (int i = 0; i < 2; i++)
        story_approach(play, users[i], (hand_side)i,
                       vec_raise(BOTTLE, (i == first_is_higher) ? -0.02F : 0.02F));
    play_wait(play, 0.5F); // A hand that is still moving would have to close further.
    for (int tenth = 1; tenth <= 7; tenth++) {
        for (int i = 0; i < 2 * HAND_FINGERS; i++)
            users[i % 2]->hands[i % 2].curl[i / 2] = (float)tenth / 10;
        play_step(play);
    }
    test_user *holder = users[play_object(play, 1).holder != users[0]->id];
    ck_assert_uint_eq(play_object(play, 1).holder, holder->id);
    return holder;
}

START_TEST(of_two_users_closing_in_one_tick_one_holds_and_the_other_is_told_why) {
    for (int run = 0; run < 6; run++) {
        play *play = start_with_bottle((float[]){0.02F, 0.03F, 0.04F}[run % 3]);
        test_user *holder = contest(play, run & 1);
        test_user *other = &play->users[holder == play->users];
        play_wait(play, 0.5F);
        ck_assert_int_eq(play->event_count, 2);
        const step_event *events = play->events;
        ck_assert(events[0].kind == EVENT_GRAB && events[0].user == holder->id);
        ck_assert(events[1].kind == EVENT_REFUSED && events[1].user == other->id);
        ck_assert(events[1].reason == REASON_HELD && events[1].object == 1);
        ck_assert_uint_eq(play->event_ticks[0], play->event_ticks[1]);
        ck_assert_uint_eq(holder->seen.hands[events[0].hand].holding, 1);
        ck_assert_uint_eq(other->seen.hands[events[1].hand].holding, 0);
        play_end(play);
    }
}

START_TEST(a_refused_hand_that_stays_closed_takes_over_in_the_tick_of_the_release) {
    play *play = start_with_bottle(0.03F);
    play->objects_may_overtake = true;
    test_user *holder = contest(play, true);
    test_user *other = &play->users[holder == play->users];
    test_hand *giving = &holder->hands[play->events[0].hand];
    play_reach(play, giving, giving->wrist.position, 0, 0.2F);
    ck_assert_int_eq(play->event_count, 4);
    ck_assert(play->events[2].kind == EVENT_RELEASE && play->events[3].kind == EVENT_GRAB);
    ck_assert_uint_eq(play->event_ticks[2], play->event_ticks[3]);
    ck_assert_uint_eq(play_object(play, 1).holder, other->id);
    play_end(play);
}

START_TEST(when_the_holder_leaves_the_tool_falls_and_stays_for_a_newcomer) {
    for (int run = 0; run < 8; run++) {
        bool over_the_floor = run & 1;
        play *play = start_with_bottle(0.03F);
        play->objects_may_overtake = true;
        test_user *holder = play_join(play);
        story_take(play, holder, HAND_RIGHT, BOTTLE, 1);
        test_hand *right = &holder->hands[HAND_RIGHT];
        play_reach(
            play, right,
            wrist_plus(holder, HAND_RIGHT, (vec3){0.2F, 0.2F, over_the_floor ? 0.7F : -0.2F}),
            GRIP_CURL, 0.5F);
        right->wrist.rotation =
            quat_mul(quat_about((vec3){1, 0, 0}, 0.2F * (float)run), right->wrist.rotation);
        play_wait(play, 0.2F);
        play_leave(play, holder);
        play_step(play);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_LEFT), 1);
        wait_for_rest(play);
        float lowest = lowest_point(play, 1);
        ck_assert(fabsf(lowest) < RESTING ||
                  (!over_the_floor && fabsf(lowest - TABLE_TOP) < RESTING));
        // It stands, or lies on its side: it is not left balanced on its rim.
        float upright = fabsf(quat_rotate(play_object(play, 1).pose.rotation, (vec3){0, 1, 0}).y);
        ck_assert(upright > 0.999F || upright < 0.02F);

        object_view rested = play_object(play, 1);
        uint64_t changed = world_object_changed(play->world, 1);
        play_wait(play, 5);
        ck_assert_uint_eq(play_join(play)->id, 2);
        ck_assert(vec_equal(play_object(play, 1).pose.position, rested.pose.position));
        ck_assert_uint_eq(play_object(play, 1).holder, 0);
        ck_assert_uint_eq(world_objects_changed(play->world), changed);
        play_end(play);
    }
}

START_TEST(a_controller_takes_what_is_in_reach_but_nothing_behind_a_wall) {
    for (int walled = 0; walled < 2; walled++) {
        scene_builder builder = story_table();
        story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
        if (walled)
            mesh_sheet(&builder.statics, (vec3){-2, 0, -0.46F}, (vec3){4, 0, 0}, (vec3){0, 3, 0},
                       1);
        play *play = play_start(builder);
        test_user *user = play_join(play);
        test_hand *left = &user->hands[HAND_LEFT];
        *left = (test_hand){.tracked = true,
                            .controller = true,
                            .wrist = {vec_add(BOTTLE, (vec3){0, 0, 0.04F}), QUAT_IDENTITY}};
        play_reach(play, left, left->wrist.position, 0.55F, 0.2F);
        ck_assert_int_eq(play->event_count, 0);
        play_reach(play, left, left->wrist.position, 1, 0.1F);
        play_reach(play, left, vec_raise(left->wrist.position, 0.2F), 0.45F, 0.3F);
        ck_assert_uint_eq(user->seen.hands[HAND_LEFT].holding, !walled);
        play_reach(play, left, left->wrist.position, 0.35F, 0.1F);
        ck_assert_uint_eq(user->seen.hands[HAND_LEFT].holding, 0);
        play_end(play);
    }
}

START_TEST(the_lower_of_two_stacked_plates_stays_on_the_table_when_taken) {
    for (int run = 0; run < 3; run++) {
        float thickness = (float[]){0.005F, 0.012F, 0.03F}[run];
        scene_builder builder = story_table();
        mesh_box(builder_object(&builder, (vec3){0, TABLE_TOP, -0.5F}), (vec3){-0.1F, 0, -0.1F},
                 (vec3){0.1F, thickness, 0.1F});
        mesh_box(builder_object(&builder, (vec3){0, TABLE_TOP + thickness, -0.55F}),
                 (vec3){-0.05F, 0, -0.05F}, (vec3){0.05F, thickness, 0.05F});
        play *play = play_start(builder);
        play->objects_may_overtake = true;
        story_squeeze(play, play_join(play), HAND_RIGHT, (vec3){0, TABLE_TOP + 0.06F, -0.38F});
        ck_assert_uint_ne(play_object(play, 1).holder, 0);
        play_wait(play, 0.5F);
        ck_assert_float_eq_tol(play_object(play, 1).pose.position.y, TABLE_TOP + 0.002F, 0.002F);
        ck_assert_float_gt(play_object(play, 2).pose.position.y, TABLE_TOP + thickness);
        play_end(play);
    }
}

START_TEST(a_waiting_hand_outlasts_a_lost_frame_but_not_the_object_leaving) {
    for (int carried_off = 0; carried_off < 2; carried_off++) {
        play *play = start_with_bottle(0.03F);
        play->objects_may_overtake = true;
        test_user *holder = contest(play, true);
        test_user *other = &play->users[holder == play->users];
        test_hand *giving = &holder->hands[play->events[0].hand];
        other->hands[play->events[1].hand].tracked = false;
        play_step(play);
        other->hands[play->events[1].hand].tracked = true;
        other->silent = carried_off;
        play_reach(play, giving, vec_raise(giving->wrist.position, 0.5F * (float)carried_off), 0.7F,
                   0.2F);
        play_reach(play, giving, giving->wrist.position, 0, 0.2F);
        ck_assert_uint_eq(play_object(play, 1).holder, carried_off ? 0 : other->id);
        play_end(play);
    }
}

START_TEST(a_tool_knocks_away_what_it_hits) {
    scene_builder builder = story_table();
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
    mesh_box(builder_object(&builder, (vec3){-0.3F, TABLE_TOP, -0.5F}), (vec3){-0.02F, 0, -0.02F},
             (vec3){0.02F, 0.04F, 0.02F});
    play *play = play_start(builder);
    test_user *user = play_join(play);
    story_take(play, user, HAND_RIGHT, BOTTLE, 1);
    play_reach(play, &user->hands[HAND_RIGHT], wrist_plus(user, HAND_RIGHT, (vec3){-0.4F, 0, 0}),
               GRIP_CURL, 0.3F);
    play_wait(play, 1);
    ck_assert_float_lt(play_object(play, 2).pose.position.x, -0.42F);
    ck_assert_float_eq_tol(play_object(play, 1).pose.position.x, -0.4F, 0.02F);
    play_end(play);
}

START_TEST(a_plate_that_is_whirled_among_posts_is_never_pierced) {
    for (int seed = 0; seed < 12; seed++) {
        scene_builder builder = builder_with_floor();
        for (int post = -1; post <= 1; post++)
            mesh_cylinder(&builder.statics, (vec3){0.2F * (float)post, 0, -0.6F}, 0.01F, 1.1F, 4,
                          true);
        mesh_box(builder_object(&builder, (vec3){0, 1.3F, -0.5F}), (vec3){-0.2F, 0, -0.2F},
                 (vec3){0.2F, 0.005F, 0.2F});
        play *play = play_start(builder);
        play->random.state = seed;
        test_hand *right =
            story_squeeze(play, play_join(play), HAND_RIGHT, (vec3){0, 1.37F, -0.45F});
        play->objects_may_overtake = true;
        for (int i = 0; i < 150 && play_object(play, 1).holder; i++) {
            right->wrist =
                (pose){vec_add((vec3){0, 1.25F, -0.55F}, random_point(&play->random, 0.1F)),
                       random_rotation(&play->random)};
            play_step(play);
        }
        ck_assert_int_eq(play_count(play, EVENT_GRAB, REASON_NONE), 1);
        play_end(play);
    }
}

TEST_CASE(holding, the_lower_of_two_stacked_plates_stays_on_the_table_when_taken,
          a_waiting_hand_outlasts_a_lost_frame_but_not_the_object_leaving,
          a_tool_knocks_away_what_it_hits, a_plate_that_is_whirled_among_posts_is_never_pierced,
          a_bottle_is_taken_with_no_jump_carried_and_put_down,
          of_two_users_closing_in_one_tick_one_holds_and_the_other_is_told_why,
          a_refused_hand_that_stays_closed_takes_over_in_the_tick_of_the_release,
          when_the_holder_leaves_the_tool_falls_and_stays_for_a_newcomer,
          a_controller_takes_what_is_in_reach_but_nothing_behind_a_wall)
