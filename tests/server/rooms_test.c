#include <stdio.h>

#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

#define TICK (1.0 / 60)

START_TEST(a_lost_user_can_resume_for_a_minute_and_no_longer) {
    server_fixture *server = fixture_create(60, 30);
    test_client *watcher = fixture_join(server, "r", NULL);
    test_client *first = fixture_join(server, "r", NULL);
    fixture_part(server, first, CLOSE_LOST);
    fixture_run(server, 59.9);
    test_client *second = fixture_join(server, "r", first->secret);
    ck_assert_uint_eq(second->id, first->id);

    fixture_part(server, second, CLOSE_LOST);
    fixture_run(server, 59.9);
    ck_assert_uint_eq(watcher->users_in_state, 1);
    fixture_run(server, 0.2);
    ck_assert_uint_eq(watcher->users_in_state, 0);
    ck_assert_uint_eq(fixture_join(server, "r", first->secret)->id, first->id + 1);
    fixture_free(server);
}
END_TEST

START_TEST(a_secret_is_no_good_in_another_room) {
    server_fixture *server = fixture_create(60, 30);
    test_client *owner = fixture_join(server, "a", NULL);
    fixture_join(server, "b", NULL);
    ck_assert_uint_eq(fixture_join(server, "b", owner->secret)->id, 2);
    ck_assert_str_eq(owner->error, "");
    fixture_free(server);
}
END_TEST

START_TEST(an_empty_room_is_not_ticked_and_carries_on_later) {
    server_fixture *server = fixture_create(60, 30);
    test_client *first = fixture_join(server, "r", NULL);
    fixture_run(server, 1);
    fixture_part(server, first, CLOSE_BY_CLIENT);
    fixture_run(server, 100);
    ck_assert(server->rooms.awake == 0 && server->rooms.count == 0);

    test_client *second = fixture_join(server, "r", NULL);
    fixture_run(server, TICK);
    ck_assert_uint_eq(second->id, 2);
    ck_assert_uint_eq(second->tick, 62); // One more for the leave, and one just now.
    fixture_free(server);
}
END_TEST

START_TEST(a_full_room_refuses_a_newcomer_unless_someone_has_lost_their_link) {
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < LIMIT_ROOM_USERS; i++)
        fixture_join(server, "r", NULL)->stalled = true;
    ck_assert_str_eq(fixture_join(server, "r", NULL)->error, "room_full");

    fixture_part(server, server->clients[7], CLOSE_LOST);
    test_client *newcomer = fixture_join(server, "r", NULL);
    fixture_run(server, TICK);
    ck_assert_uint_eq(newcomer->users_in_state, LIMIT_ROOM_USERS - 1);
    ck_assert_str_eq(fixture_join(server, "r", server->clients[7]->secret)->error, "room_full");
    fixture_free(server);
}
END_TEST

START_TEST(at_the_limit_of_rooms_the_longest_empty_one_gives_way) {
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < LIMIT_ROOMS; i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", i);
        ck_assert_uint_eq(fixture_join(server, name, NULL)->id, 1);
    }
    ck_assert_str_eq(fixture_join(server, "extra", NULL)->error, "too_many_rooms");
    ck_assert_uint_eq(fixture_join(server, "r0", NULL)->id, 2);

    fixture_part(server, server->clients[5], CLOSE_BY_CLIENT);
    fixture_run(server, TICK);
    fixture_part(server, server->clients[3], CLOSE_BY_CLIENT);
    fixture_run(server, TICK);
    ck_assert_uint_eq(fixture_join(server, "extra", NULL)->id, 1);
    ck_assert_uint_eq(fixture_join(server, "r3", NULL)->id, 2);
    ck_assert_str_eq(fixture_join(server, "r5", NULL)->error, "too_many_rooms");
    fixture_free(server);
}
END_TEST

START_TEST(states_come_at_the_send_rate_whatever_the_tick_rate) {
    static const unsigned rates[][2] = {{60, 30}, {60, 60}, {60, 45}, {90, 20}, {240, 1}, {1, 1}};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        server_fixture *server = fixture_create(rates[i][0], rates[i][1]);
        test_client *reader = fixture_join(server, "r", NULL);
        fixture_run(server, 10);
        ck_assert_uint_eq(reader->states, (size_t)10 * rates[i][1]);
        fixture_free(server);
    }
}
END_TEST

START_TEST(a_long_pause_of_the_server_is_not_made_up_in_a_burst) {
    server_fixture *server = fixture_create(60, 30);
    test_client *reader = fixture_join(server, "r", NULL);
    fixture_run(server, 1);
    server->now += 5;
    fixture_run(server, 1);
    ck_assert_uint_eq(reader->states, 60);
    fixture_free(server);
}
END_TEST

TEST_CASE(rooms, a_lost_user_can_resume_for_a_minute_and_no_longer,
          a_secret_is_no_good_in_another_room, an_empty_room_is_not_ticked_and_carries_on_later,
          a_full_room_refuses_a_newcomer_unless_someone_has_lost_their_link,
          at_the_limit_of_rooms_the_longest_empty_one_gives_way,
          states_come_at_the_send_rate_whatever_the_tick_rate,
          a_long_pause_of_the_server_is_not_made_up_in_a_burst)
