// Bots in the built-in workshop, against the real solver.
#include <math.h>

#include "tests/load/bot_fixture.h"
#include "tests/support/suite.h"

enum { ON_THE_BENCH = 5 }; // The workshop's first objects.

static bool all_objects_grabbed(const bot_fixture *fixture) {
    for (uint32_t i = 0; i < ON_THE_BENCH; i++) {
        if (fixture->grabs[i] == 0)
            return false;
    }
    return true;
}

START_TEST(every_object_is_picked_up_and_put_down_also_over_a_slow_connection) {
    scene *workshop = bot_fixture_workshop();
    for (unsigned lag = 0; lag <= FIXTURE_RATE; lag += FIXTURE_RATE) {
        bot_fixture *fixture = bot_fixture_create(workshop, 4, 1, lag);
        bot_fixture_confine(fixture, (1U << ON_THE_BENCH) - 1);
        for (unsigned i = 0; i < fixture->count; i++)
            fixture->users[i].view.socket_count = 0;
        for (int second = 0; !all_objects_grabbed(fixture) || fixture->put_down < 8; second++) {
            ck_assert_msg(second < 240, "only %u put down with a lag of %u", fixture->put_down,
                          lag);
            bot_fixture_play(fixture, 1);
        }
        ck_assert_uint_le(fixture->drops, 1);
        bot_fixture_free(fixture);
    }
    scene_free(workshop);
}
END_TEST

START_TEST(a_crowd_competes_for_the_objects) {
    scene *workshop = bot_fixture_workshop();
    bot_fixture *fixture = bot_fixture_create(workshop, FIXTURE_MAX_BOTS, 1, 2);
    for (int second = 0; fixture->refusals == 0; second++) {
        ck_assert_int_lt(second, 60);
        bot_fixture_play(fixture, 1);
    }
    bot_fixture_free(fixture);
    scene_free(workshop);
}
END_TEST

static bool both_hands_touch(const bot_fixture *fixture, const bot_user *user) {
    avatar_view self;
    world_view_avatar(fixture->world, user->id, &self);
    return self.hands[HAND_LEFT].touching && self.hands[HAND_RIGHT].touching;
}

START_TEST(strokers_keep_both_hands_on_things_and_take_none) {
    enum { USERS = 3, FRAMES = 30 * FIXTURE_RATE };
    scene *workshop = bot_fixture_workshop();
    bot_fixture *fixture = bot_fixture_create(workshop, USERS, 1, 2);
    bot_fixture_confine(fixture, (1U << ON_THE_BENCH) - 1);
    for (unsigned i = 0; i < USERS; i++)
        fixture->users[i].bot.strokes = true;
    unsigned touching = 0;
    while (fixture->frame < FRAMES) {
        bot_fixture_step(fixture);
        for (unsigned i = 0; i < USERS; i++)
            touching += both_hands_touch(fixture, &fixture->users[i]);
    }
    ck_assert_uint_gt(touching, USERS * FRAMES / 3);
    for (unsigned i = 0; i < ON_THE_BENCH; i++)
        ck_assert_uint_eq(fixture->grabs[i], 0);
    bot_fixture_free(fixture);
    scene_free(workshop);
}
END_TEST

START_TEST(roamers_turn_away_from_walls_and_keep_going) {
    enum { SECONDS = 40 };
    scene *workshop = bot_fixture_workshop();
    bot_fixture *fixture = bot_fixture_create(workshop, 4, 2, 2);
    for (unsigned i = 0; i < fixture->count; i++)
        fixture->users[i].view.object_count = 0;
    bot_fixture_play(fixture, SECONDS);
    for (unsigned i = 0; i < fixture->count; i++) {
        const bot_user *user = &fixture->users[i];
        ck_assert_uint_gt(user->bot.navigation.stops, 0);
        ck_assert_float_gt(user->metres, 0.7F * SECONDS * user->bot.navigation.speed);
    }
    bot_fixture_free(fixture);
    scene_free(workshop);
}
END_TEST

START_TEST(one_who_cannot_get_back_uses_the_floor_and_later_crouches_for_it) {
    scene *workshop = bot_fixture_workshop();
    bot_fixture *fixture = bot_fixture_create(workshop, 1, 3, 2);
    bot_user *user = &fixture->users[0];
    bot *bot = &user->bot;
    bot_fixture_confine(fixture,
                        0x3); // The mug and the bottle, which are neither thrown nor hung up.
    while (bot->phase != BOT_RETURN && fixture->frame < 60 * FIXTURE_RATE)
        bot_fixture_step(fixture);
    ck_assert_int_eq(bot->phase, BOT_RETURN);
    bot->time_left = 0;
    size_t carried = bot->object;
    bot_fixture_confine(fixture, 1U << carried);
    bot_fixture_play(fixture, 4);
    ck_assert(fixture->put_down == 1 && fixture->drops == 0);
    ck_assert_float_lt(grip_middle(&fixture->objects[carried]).y - user->view.feet.y, 0.2F);

    while (fixture->grabs[carried] < 2 && fixture->frame < 180 * FIXTURE_RATE)
        bot_fixture_step(fixture);
    ck_assert_uint_eq(fixture->grabs[carried], 2);
    ck_assert_float_lt(bot->body.posture.height, 1);
    bot_fixture_free(fixture);
    scene_free(workshop);
}
END_TEST

static vec3 feet_after_a_while(const scene *workshop, uint64_t seed) {
    bot_fixture *fixture = bot_fixture_create(workshop, 1, seed, 2);
    bot_fixture_play(fixture, 8);
    vec3 feet = fixture->users[0].view.feet;
    bot_fixture_free(fixture);
    return feet;
}

START_TEST(the_seed_alone_decides_what_happens) {
    scene *workshop = bot_fixture_workshop();
    vec3 first = feet_after_a_while(workshop, 4);
    ck_assert(vec_equal(first, feet_after_a_while(workshop, 4)));
    ck_assert(!vec_equal(first, feet_after_a_while(workshop, 5)));
    scene_free(workshop);
}
END_TEST

START_TEST(a_user_stands_still_until_a_state_covers_an_input) {
    bot bot;
    bot_start(&bot, 1);
    user_input input;
    bot_step(&bot, NULL, 1.0F / FIXTURE_RATE, &input);
    ck_assert(input.move_x == 0 && input.move_z == 0);
    ck_assert_int_eq(input.hands[HAND_LEFT].source, HAND_BARE);
    bot_step(&bot, &(bot_view){.rig = {.seq = 1}}, 1.0F / FIXTURE_RATE, &input);
    ck_assert_float_gt(hypotf(input.move_x, input.move_z), 0.9F);
}
END_TEST

TEST_CASE(bot, every_object_is_picked_up_and_put_down_also_over_a_slow_connection,
          a_crowd_competes_for_the_objects, strokers_keep_both_hands_on_things_and_take_none,
          roamers_turn_away_from_walls_and_keep_going,
          one_who_cannot_get_back_uses_the_floor_and_later_crouches_for_it,
          the_seed_alone_decides_what_happens, a_user_stands_still_until_a_state_covers_an_input)
