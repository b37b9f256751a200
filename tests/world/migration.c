// A world is restored with its user still in it, as when a cluster's room moves.
#include <stdio.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/migration.h"

// Returns whether the new world took the grasp.
static bool restore_with(play *play, const uint8_t *bytes, size_t size) {
    saved_object objects[BUILDER_MAX_OBJECTS];
    saved_world saved = {.tick = world_tick(play->world), .last_id = 1, .objects = objects};
    for (object_slot slot = 1; slot <= world_object_count(play->world); slot++)
        saved.object_count += world_save_object(play->world, slot, &objects[saved.object_count]);
    saved_stance stance = world_save_stance(play->world, 1);
    world *next = world_restore(play->scene, &saved);
    ck_assert(world_rejoin(next, 1, (join_options){0}, &stance));
    ck_assert(!migration_read_grasp(next, 1, bytes, size - 4));
    bool taken = migration_read_grasp(next, 1, bytes, size);
    world_free(play->world);
    play->world = next;
    return taken;
}

// The first byte of the grasp is changed by `damage`.
static bool hand_over(play *play, uint8_t damage) {
    uint8_t bytes[MIGRATION_MOST_BYTES];
    size_t size = migration_write_grasp(play->world, 1, bytes);
    ck_assert_uint_gt(size, 0);
    bytes[0] += damage;
    return restore_with(play, bytes, size);
}

static void stay_away(play *play, float seconds) {
    play->users->silent = true;
    play_wait(play, seconds);
    play->users->silent = false;
}

// With bare fingers.
static play *lift_bottle(int run) {
    vec3 bottle = {0, TABLE_TOP + 0.11F, -0.5F};
    scene_builder builder = story_table();
    story_bottle(&builder, bottle.x, bottle.z, 0.03F);
    play *play = props_start(builder, run);
    test_hand *right = &play->users->hands[HAND_RIGHT];
    right->noise = run % 2 ? 0.002F : 0;
    story_approach(play, play->users, HAND_RIGHT, bottle);
    play_reach(play, right, right->wrist.position, GRIP_CURL, 0.3F);
    props_move(play, (vec3){0, 0.3F, 0}, 1);
    ck_assert_uint_eq(play_object(play, 1).holder, 1);
    return play;
}

START_TEST(fingers_go_on_holding_and_let_go_as_if_the_room_had_not_moved) {
    for (int run = 0; run < 6; run++) {
        vec3 ends[2];
        for (int moves = 0; moves < 2; moves++) {
            play *play = lift_bottle(run);
            ck_assert(!moves || hand_over(play, 0));
            stay_away(play, 0.5F);
            props_move(play, (vec3){0.3F, 0, 0}, 1);
            ends[moves] = props_position(play, 1);
            ck_assert_int_eq(play->event_count, 1);
            play->objects_may_overtake = true;
            test_hand *right = &play->users->hands[HAND_RIGHT];
            play_reach(play, right, right->wrist.position, 0, 0.2F);
            ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_OPENED), 1);
            play_end(play);
        }
        ASSERT_BETWEEN(vec_distance(ends[0], ends[1]), 0, 0.001, run);
    }
}
END_TEST

// The file is from a server of its format, at the end of lift_bottle(0).
static void go_on_from(const char *path) {
    uint8_t bytes[MIGRATION_MOST_BYTES];
    FILE *stored = fopen(path, "rb");
    ck_assert_ptr_nonnull(stored);
    size_t size = fread(bytes, 1, sizeof bytes, stored);
    fclose(stored);
    play *play = lift_bottle(0);
    play->objects_may_overtake = true;
    vec3 before = props_position(play, 1);
    ck_assert(restore_with(play, bytes, size));
    props_move(play, (vec3){0.3F, 0, 0}, 1);
    play_wait(play, 1);
    ASSERT_BETWEEN(vec_distance(props_position(play, 1), vec_add(before, (vec3){0.3F, 0, 0})), 0,
                   0.02, 0);
    ck_assert_int_eq(play->event_count, 1);
    test_hand *right = &play->users->hands[HAND_RIGHT];
    play_reach(play, right, right->wrist.position, 0, 0.2F);
    ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_OPENED), 1);
    play_end(play);
}

START_TEST(a_grasp_of_format_1_goes_on_until_the_fingers_open) {
    go_on_from("tests/world/grasp-1.bin");
}
END_TEST

START_TEST(a_grasp_of_format_2_goes_on_until_the_fingers_open) {
    go_on_from("tests/world/grasp-2.bin");
}
END_TEST

START_TEST(what_is_held_falls_if_its_holder_stays_away_or_had_a_later_solver) {
    for (uint8_t damage = 0; damage < 2; damage++) {
        play *play = lift_bottle(0);
        play->objects_may_overtake = true;
        ck_assert(hand_over(play, damage) == !damage);
        stay_away(play, 11.9F);
        ck_assert_uint_eq(play_object(play, 1).holder, !damage);
        stay_away(play, 1.5F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), !damage);
        ck_assert_float_lt(props_position(play, 1).y, TABLE_TOP + 0.05F);
        play_end(play);
    }
}
END_TEST

START_TEST(no_grasp_takes_over_from_a_holder_who_is_still_following_the_room) {
    for (int run = 0; run < 4; run++) {
        play *play = lift_bottle(2 * run);
        play->objects_may_overtake = true;
        ck_assert(hand_over(play, 0));
        test_user *holder = play->users;
        holder->silent = true;
        test_user *waiter = play_join(play);
        story_approach(play, waiter, HAND_LEFT, vec_raise(props_position(play, 1), 0.09F));
        test_hand *left = &waiter->hands[HAND_LEFT];
        play_reach(play, left, left->wrist.position, GRIP_CURL, 0.3F);
        play_wait(play, 2 + 2 * (float)run);
        ck_assert_uint_eq(play_object(play, 1).holder, holder->id);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), 1);

        // Once they are back, a silence is their own.
        holder->silent = false;
        play_wait(play, 0.5F);
        stay_away(play, 1.9F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), 0);
        stay_away(play, 0.2F);
        ck_assert_uint_eq(play_object(play, 1).holder, waiter->id);
        play_end(play);
    }
}
END_TEST

START_TEST(a_tray_keeps_its_load) {
    for (int run = 0; run < 6; run++) {
        scene_builder builder = story_table();
        props_box(&builder, (vec3){0, TABLE_TOP, -0.6F}, (vec3){0.3F, 0.02F, 0.3F});
        props_box(&builder, (vec3){0, TABLE_TOP + 0.02F, -0.65F}, (vec3){0.05F, 0.05F, 0.05F});
        play *play = props_start(builder, run);
        props_take(play, 1, (vec3){0, TABLE_TOP + 0.06F, -0.44F});
        props_move(play, (vec3){0, 0.3F, 0}, 0.5F);
        vec3 before = vec_sub(props_position(play, 2), props_position(play, 1));
        ck_assert(hand_over(play, 0));
        stay_away(play, run % 2 ? 0.3F : play->dt);
        props_move(play, (vec3){0.2F, 0.1F, 0}, 0.3F);
        ASSERT_BETWEEN(props_position(play, 1).x, 0.15, 0.25, run);
        vec3 after = vec_sub(props_position(play, 2), props_position(play, 1));
        ASSERT_BETWEEN(vec_distance(before, after), 0, 0.01, run);
        play_end(play);
    }
}
END_TEST

START_TEST(a_drawer_that_is_half_out_is_pulled_on) {
    scene_builder builder = builder_with_floor();
    props_box(&builder, (vec3){0.4F, 1, -0.6F}, (vec3){0.03F, 0.1F, 0.03F});
    props_joint(&builder, JOINT_SLIDER, (vec3){0, 0, 1}, 0, 0.4);
    play *play = props_start(builder, 0);
    props_take(play, 1, (vec3){0.4F, 1.05F, -0.6F});
    props_move(play, (vec3){0, 0, 0.1F}, 0.5F);
    float before = play_object(play, 1).value;
    ck_assert(hand_over(play, 0));
    stay_away(play, 0.3F);
    props_move(play, (vec3){0, 0, 0.1F}, 0.5F);
    ck_assert_float_eq_tol(play_object(play, 1).value, before + 0.1F, 0.005F);
    ck_assert_uint_eq(play_object(play, 1).holder, 1);
    play_end(play);
}
END_TEST

TEST_CASE(migration, a_grasp_of_format_1_goes_on_until_the_fingers_open,
          a_grasp_of_format_2_goes_on_until_the_fingers_open,
          fingers_go_on_holding_and_let_go_as_if_the_room_had_not_moved,
          what_is_held_falls_if_its_holder_stays_away_or_had_a_later_solver,
          no_grasp_takes_over_from_a_holder_who_is_still_following_the_room, a_tray_keeps_its_load,
          a_drawer_that_is_half_out_is_pulled_on)
