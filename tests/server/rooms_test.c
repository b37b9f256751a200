#include <stdio.h>

#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

#define TICK (1.0 / 60)

START_TEST(a_lost_user_can_resume_for_a_minute_and_no_longer) {
    bench *server = bench_create(60, 30);
    guest *watcher = bench_join(server, "r", NULL);
    guest *first = bench_join(server, "r", NULL);
    bench_part(server, first, PARTING_LOST);
    bench_run(server, 59.9);
    guest *second = bench_join(server, "r", first->secret);
    ck_assert_uint_eq(second->id, first->id);

    bench_part(server, second, PARTING_LOST);
    bench_run(server, 59.9);
    ck_assert_uint_eq(watcher->users_in_state, 1);
    bench_run(server, 0.2);
    ck_assert_uint_eq(watcher->users_in_state, 0);
    ck_assert_uint_eq(bench_join(server, "r", first->secret)->id, first->id + 1);
    bench_free(server);
}
END_TEST

START_TEST(a_secret_is_no_good_in_another_room) {
    bench *server = bench_create(60, 30);
    guest *owner = bench_join(server, "a", NULL);
    bench_join(server, "b", NULL);
    ck_assert_uint_eq(bench_join(server, "b", owner->secret)->id, 2);
    ck_assert_str_eq(owner->error, "");
    bench_free(server);
}
END_TEST

START_TEST(an_empty_room_is_not_ticked_and_carries_on_later) {
    bench *server = bench_create(60, 30);
    guest *first = bench_join(server, "r", NULL);
    bench_run(server, 1);
    bench_part(server, first, PARTING_CLOSED);
    bench_run(server, 100);
    ck_assert(server->rooms.awake == 0 && server->rooms.count == 1);

    guest *second = bench_join(server, "r", NULL);
    bench_run(server, TICK);
    ck_assert_uint_eq(second->id, 2);
    ck_assert_uint_eq(second->tick, 62); // One more for the leave, and one just now.
    bench_free(server);
}
END_TEST

START_TEST(a_full_room_refuses_a_newcomer_unless_someone_has_lost_their_link) {
    bench *server = bench_create(60, 30);
    for (int i = 0; i < LIMIT_ROOM_USERS; i++)
        bench_join(server, "r", NULL)->stalled = true;
    ck_assert_str_eq(bench_join(server, "r", NULL)->error, "room_full");

    bench_part(server, server->guests[7], PARTING_LOST);
    guest *newcomer = bench_join(server, "r", NULL);
    bench_run(server, TICK);
    ck_assert_uint_eq(newcomer->users_in_state, LIMIT_ROOM_USERS - 1);
    ck_assert_str_eq(bench_join(server, "r", server->guests[7]->secret)->error, "room_full");
    bench_free(server);
}
END_TEST

START_TEST(at_the_limit_of_rooms_the_longest_empty_one_gives_way) {
    bench *server = bench_create(60, 30);
    for (int i = 0; i < LIMIT_ROOMS; i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", i);
        ck_assert_uint_eq(bench_join(server, name, NULL)->id, 1);
    }
    ck_assert_str_eq(bench_join(server, "extra", NULL)->error, "too_many_rooms");
    ck_assert_uint_eq(bench_join(server, "r0", NULL)->id, 2);

    bench_part(server, server->guests[5], PARTING_CLOSED);
    bench_run(server, TICK);
    bench_part(server, server->guests[3], PARTING_CLOSED);
    bench_run(server, TICK);
    ck_assert_uint_eq(bench_join(server, "extra", NULL)->id, 1);
    ck_assert_uint_eq(bench_join(server, "r3", NULL)->id, 2);
    ck_assert_str_eq(bench_join(server, "r5", NULL)->error, "too_many_rooms");
    bench_free(server);
}
END_TEST

START_TEST(states_come_at_the_send_rate_whatever_the_tick_rate) {
    static const unsigned rates[][2] = {{60, 30}, {60, 60}, {60, 45}, {90, 20}, {240, 1}, {1, 1}};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        bench *server = bench_create(rates[i][0], rates[i][1]);
        guest *reader = bench_join(server, "r", NULL);
        bench_run(server, 10);
        ck_assert_uint_eq(reader->states, (size_t)10 * rates[i][1]);
        bench_free(server);
    }
}
END_TEST

START_TEST(a_long_pause_of_the_server_is_not_made_up_in_a_burst) {
    bench *server = bench_create(60, 30);
    guest *reader = bench_join(server, "r", NULL);
    bench_run(server, 1);
    server->now += 5;
    bench_run(server, 1);
    ck_assert_uint_eq(reader->states, 60);
    bench_free(server);
}
END_TEST

TEST_CASE(rooms, a_lost_user_can_resume_for_a_minute_and_no_longer,
          a_secret_is_no_good_in_another_room, an_empty_room_is_not_ticked_and_carries_on_later,
          a_full_room_refuses_a_newcomer_unless_someone_has_lost_their_link,
          at_the_limit_of_rooms_the_longest_empty_one_gives_way,
          states_come_at_the_send_rate_whatever_the_tick_rate,
          a_long_pause_of_the_server_is_not_made_up_in_a_burst)
