// Users whose inputs are held up, or stop: catching up, and what becomes of their holds.
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

#define BOTTLE ((vec3){0, TABLE_TOP + 0.11F, -0.5F})

// A client at 90 frames a second by its own clock, whose inputs arrive only when they are let.
typedef struct {
    play *play;
    user_input input;
    double clock_rate, clock;
} walker;

static void pass_time(walker *client, float seconds, bool stalled) {
    play *play = client->play;
    for (int left = (int)(seconds / play->dt + 0.5F); left > 0; left--) {
        client->clock += client->clock_rate * play->dt;
        while (!stalled && client->input.seq < client->clock * 90) {
            client->input.seq++;
            ck_assert(world_submit(play->world, 1, &client->input) == INPUT_QUEUED);
        }
        world_step(play->world, play->dt);
    }
}

START_TEST(a_user_is_current_within_a_second_of_each_stall_with_a_clock_up_to_five_percent_fast) {
    const float stalls[] = {2, 10, 0.5F, 10, 10, 5, 12, 2.5F};
    for (int run = 0; run < 6; run++) {
        play *play = play_start(builder_with_floor());
        walker client = {play, play_join(play)->input, run % 2 ? 1.05 : 1, 0};
        client.input.dt = 1.0F / 90;
        play->dt = (float[]){1.0F / 60, 1.0F / 240, 1}[run / 2];
        for (size_t i = 0; i < sizeof stalls / sizeof *stalls; i++) {
            pass_time(&client, stalls[i], true);
            pass_time(&client, 1, false);
            ck_assert_uint_eq(world_view_rig(play->world, 1).seq, client.input.seq);
        }
        pass_time(&client, 120, false);
        ck_assert_uint_eq(world_view_rig(play->world, 1).seq, client.input.seq);
        play_end(play);
    }
}

static play *hold_bottle(void) {
    scene_builder builder = story_table();
    story_bottle(&builder, BOTTLE.x, BOTTLE.z, 0.03F);
    play *play = play_start(builder);
    play->objects_may_overtake = true;
    test_user *holder = play_join(play);
    story_take(play, holder, HAND_RIGHT, vec_raise(BOTTLE, 0.02F), 1);
    return play;
}

START_TEST(a_stall_hides_an_empty_hand_and_changes_no_bit_of_the_user) {
    play *play = hold_bottle();
    test_user *user = play->users;
    user->hands[HAND_LEFT] =
        (test_hand){.tracked = true, .wrist = {{-0.4F, 1.3F, -0.2F}, QUAT_IDENTITY}};
    props_move(play, (vec3){0, 0.3F, 0}, 0.5F);
    static uint8_t before[WORLD_RESTATEMENT_BYTES];
    static uint8_t after[WORLD_RESTATEMENT_BYTES];
    size_t size = world_write_restatement(play->world, user->id, before);
    user->silent = true;
    play_wait(play, 11.9F);
    ck_assert(!user->seen.hands[HAND_LEFT].tracked && user->seen.hands[HAND_RIGHT].tracked);
    ck_assert_uint_eq(world_write_restatement(play->world, user->id, after), size);
    ck_assert_mem_eq(before, after, size);
    user->silent = false;
    play_step(play);
    ck_assert(user->seen.hands[HAND_LEFT].tracked);
    ck_assert_int_eq(play->event_count, 1);
    play_end(play);
}

START_TEST(a_hold_ends_twelve_seconds_after_the_last_input_whenever_the_link_is_given_up) {
    for (int run = 0; run < 3; run++) {
        play *play = hold_bottle();
        props_move(play, (vec3){0, 0.3F, 0}, 0.5F);
        play->users->silent = true;
        float noticed = (float[]){0.1F, 4, 10}[run];
        play_wait(play, noticed);
        world_suspend(play->world, 1);
        play_wait(play, 11.9F - noticed);
        ck_assert_uint_eq(play_object(play, 1).holder, 1);
        play_wait(play, 0.2F);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), 1);
        props_settle(play);
        ck_assert_float_lt(props_position(play, 1).y, TABLE_TOP + 0.05F);
        play_end(play);
    }
}

START_TEST(after_two_seconds_of_silence_a_grasp_takes_over) {
    for (int early = 0; early < 2; early++) {
        play *play = hold_bottle();
        test_user *holder = play->users;
        test_user *taker = play_join(play);
        story_approach(play, taker, HAND_LEFT, vec_raise(BOTTLE, -0.02F));
        holder->silent = true;
        play_wait(play, early ? 0.5F : 2);
        test_hand *left = &taker->hands[HAND_LEFT];
        play_reach(play, left, left->wrist.position, GRIP_CURL, 0.3F);
        play_wait(play, 1.1F);
        ck_assert_uint_eq(play_object(play, 1).holder, early ? holder->id : taker->id);
        play_wait(play, 0.2F);
        ck_assert_uint_eq(play_object(play, 1).holder, taker->id);
        ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), early);
        ck_assert_int_eq(play->event_count, 3 + early);
        const step_event *release = &play->events[1 + early];
        ck_assert(release->reason == REASON_UNTRACKED && release[1].kind == EVENT_GRAB);
        ck_assert_uint_eq(play->event_ticks[1 + early], play->event_ticks[2 + early]);

        holder->silent = false;
        play_wait(play, 0.5F);
        ck_assert_uint_eq(play_object(play, 1).holder, taker->id);
        play_end(play);
    }
}

START_TEST(of_two_users_who_stall_together_the_holder_keeps_the_object) {
    play *play = hold_bottle();
    test_user *waiter = play_join(play);
    story_approach(play, waiter, HAND_LEFT, vec_raise(BOTTLE, -0.02F));
    test_hand *left = &waiter->hands[HAND_LEFT];
    play_reach(play, left, left->wrist.position, GRIP_CURL, 0.3F);
    ck_assert_int_eq(play_count(play, EVENT_REFUSED, REASON_HELD), 1);
    play->users->silent = waiter->silent = true;
    play_wait(play, 10);
    ck_assert_uint_eq(play_object(play, 1).holder, play->users->id);
    play_end(play);
}

// Their inputs never come back at the very same moment.
START_TEST(whoever_is_back_first_from_a_stall_gives_the_holder_two_seconds_to_follow) {
    for (int run = 0; run < 6; run++) {
        play *play = hold_bottle();
        test_user *holder = play->users;
        test_user *waiter = play_join(play);
        story_approach(play, waiter, HAND_LEFT, vec_raise(BOTTLE, -0.02F));
        test_hand *left = &waiter->hands[HAND_LEFT];
        play_reach(play, left, left->wrist.position, GRIP_CURL, 0.3F);
        holder->silent = waiter->silent = true;
        play_wait(play, run % 2 ? 2.1F : 9);
        waiter->silent = false;
        play_wait(play, run < 2 ? play->dt : 1.9F);
        ck_assert_uint_eq(play_object(play, 1).holder, holder->id);
        bool stays_away = run >= 4;
        holder->silent = stays_away;
        play_wait(play, 0.3F);
        ck_assert_uint_eq(play_object(play, 1).holder, stays_away ? waiter->id : holder->id);
        ck_assert_int_eq(play_count(play, EVENT_RELEASE, REASON_UNTRACKED), stays_away);
        play_end(play);
    }
}

TEST_CASE(stalls,
          a_user_is_current_within_a_second_of_each_stall_with_a_clock_up_to_five_percent_fast,
          a_stall_hides_an_empty_hand_and_changes_no_bit_of_the_user,
          a_hold_ends_twelve_seconds_after_the_last_input_whenever_the_link_is_given_up,
          after_two_seconds_of_silence_a_grasp_takes_over,
          of_two_users_who_stall_together_the_holder_keeps_the_object,
          whoever_is_back_first_from_a_stall_gives_the_holder_two_seconds_to_follow)
