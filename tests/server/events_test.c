// What the event log keeps, and how much of the API and of commands may be used.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/api/quota.h"
#include "server/room/event_flood.h"
#include "server/storage/sqlite/event_store.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

enum { NUMBERS_BYTES = 64 };

static metrics counts;

static void write_some(event_store *store, const char *room_name, int count, bool in_flood) {
    logged_event event = {.room = room_name, .texts[FIELD_KIND] = "reset", .in_flood = in_flood};
    failure error = {""};
    for (int i = 0; i < count; i++)
        ck_assert_msg(
            event_store_write(store, &event, 1, &(drop_count){.metrics = &counts}, &error), "%s",
            error.message);
}

static void write_events(event_store *store, const char *room_name, int count) {
    write_some(store, room_name, count, false);
}

static void note_number(const logged_event *event, void *numbers) {
    size_t used = strlen(numbers);
    snprintf((char *)numbers + used, NUMBERS_BYTES - used, "%d ",
             (int)event->numbers[FIELD_NUMBER]);
}

static void assert_kept(event_store *store, const char *room_name, const char *expected) {
    char numbers[NUMBERS_BYTES] = "";
    event_page page;
    failure error;
    event_search search = {room_name, &(event_query){.limit = 9}, note_number, numbers, &page};
    ck_assert(event_store_read(store, &search, &error));
    ck_assert_str_eq(numbers, expected);
}

START_TEST(the_log_keeps_the_newest_of_each_room_and_of_all) {
    failure error;
    event_store *store = event_store_open(NULL, (event_retention){3, 6, 1}, &(bool){false}, &error);
    write_events(store, "quiet", 2);
    write_events(store, "busy", 20);
    assert_kept(store, "busy", "18 19 20 ");
    assert_kept(store, "quiet", "1 2 ");
    write_events(store, "late", 2);
    assert_kept(store, "quiet", "2 ");
    assert_kept(store, "late", "1 2 ");
    event_store_close(store);
}
END_TEST

START_TEST(a_flood_pushes_out_only_itself_also_after_a_restart_and_all_of_that_is_counted) {
    char folder[] = "/tmp/holdfast-events-XXXXXX";
    ck_assert(mkdtemp(folder));
    counts.events_dropped = 0;
    failure error;
    event_store *store =
        event_store_open(folder, (event_retention){6, 9, 1}, &(bool){false}, &error);
    write_events(store, "other", 2);
    write_events(store, "class", 2);
    write_some(store, "class", 20, true);
    assert_kept(store, "class", "1 2 19 20 21 22 ");
    event_store_close(store);

    store = event_store_open(folder, (event_retention){6, 9, 1}, &(bool){false}, &error);
    write_events(store, "class", 1);
    write_events(store, "other", 2);
    assert_kept(store, "class", "1 2 21 22 23 ");
    write_some(store, "third", 20, true);
    write_some(store, "class", 1, true);
    assert_kept(store, "class", "1 2 23 24 ");
    assert_kept(store, "other", "1 2 3 4 ");
    assert_kept(store, "third", "20 ");
    ck_assert_uint_eq(counts.events_dropped, 4 + 24 + 20 - 9);
    event_store_close(store);
    fixture_remove_folder(folder);
}
END_TEST

// For an hour, a trainee does something every two seconds, and so many times a second another user
// does. Returns how many of those count as no flood.
static int pass_beside_a_trainee(int rate, const char *subject, int events_a_visit) {
    flood_meter *meter = calloc(1, sizeof *meter);
    flood_cause other = {"r", subject, .user = 1};
    int passed = 0;
    for (int i = 0; i < 3600 * rate; i++) {
        double now = 1000 + (double)i / rate;
        if (i % events_a_visit == 0)
            other = (flood_cause){"r", subject, other.user + 1, .joined_at = now};
        passed += !flood_charge(meter, other, now);
        if (i % (2 * rate) == 0)
            ck_assert(
                !flood_charge(meter, (flood_cause){"r", "trainee", 1, .joined_at = 1000}, now));
    }
    free(meter);
    return passed;
}

START_TEST(a_flood_is_told_from_work_however_often_its_user_comes_back) {
    ck_assert_int_eq(pass_beside_a_trainee(2, "", INT_MAX), 7200);
    const int most = LIMIT_EVENTS_A_DAY + LIMIT_EVENTS_A_DAY / 24 + 1;
    ck_assert_int_le(pass_beside_a_trainee(5, "", INT_MAX), most);
    ck_assert_int_le(pass_beside_a_trainee(100, "", INT_MAX), most);
    ck_assert_int_le(pass_beside_a_trainee(100, "", 2), most);
    ck_assert_int_le(pass_beside_a_trainee(100, "", 300), most);
    ck_assert_int_le(pass_beside_a_trainee(100, "guest", 2000), most);
}
END_TEST

START_TEST(a_machine_that_never_stops_uses_up_only_its_own_allowance) {
    flood_meter *meter = calloc(1, sizeof *meter);
    int floods = 0;
    for (int i = 0; i < 2 * LIMIT_EVENT_BURST; i++)
        floods += flood_charge(meter, (flood_cause){"r", .machine = 1}, 1000);
    ck_assert_int_eq(floods, LIMIT_EVENT_BURST);
    ck_assert(!flood_charge(meter, (flood_cause){"r", .machine = 2}, 1000));
    ck_assert(!flood_charge(meter, (flood_cause){"r", .user = 1, .joined_at = 1000}, 1000));
    ck_assert(!flood_charge(meter, (flood_cause){.room = "r"}, 1000));
    free(meter);
}
END_TEST

static error_code try_request(quota *shares, const char *room_name, double now) {
    plain_fault fault = {ERROR_NONE, ""};
    if (quota_claim(shares, room_name, now, &fault))
        quota_release(shares);
    return fault.code;
}

START_TEST(requests_are_limited_for_each_room_and_at_once) {
    static quota shares = {.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < LIMIT_COMMAND_BURST; i++)
        ck_assert_int_eq(try_request(&shares, "a", 1), ERROR_NONE);
    ck_assert_int_eq(try_request(&shares, "a", 1), ERROR_RATE_LIMIT);
    ck_assert_int_eq(try_request(&shares, "b", 1), ERROR_NONE);
    ck_assert_int_eq(try_request(&shares, "a", 1.01), ERROR_NONE);
    for (int i = 0; i < LIMIT_COMMAND_BURST; i++)
        ck_assert_int_eq(try_request(&shares, NULL, 1), ERROR_NONE);
    ck_assert_int_eq(try_request(&shares, NULL, 1), ERROR_RATE_LIMIT);
    ck_assert_int_eq(try_request(&shares, "", 1), ERROR_NONE);

    plain_fault fault;
    for (int i = 0; i < LIMIT_REQUESTS; i++)
        ck_assert(quota_claim(&shares, "b", 2, &fault));
    ck_assert_int_eq(try_request(&shares, "c", 2), ERROR_OVERLOADED);
    quota_release(&shares);
    ck_assert_int_eq(try_request(&shares, "c", 2), ERROR_NONE);
}
END_TEST

START_TEST(a_command_over_the_rate_is_refused_and_the_connection_stays) {
    server_fixture *server = fixture_create(60, 30);
    server->role = ROLE_INSTRUCTOR;
    test_client *teacher = fixture_join(server, "r", NULL);
    client_message reset = {.kind = CLIENT_COMMAND, .command.action = ACTION_RESET};
    for (int i = 0; i < LIMIT_COMMAND_BURST; i++)
        fixture_send(server, teacher, &reset);
    ck_assert_str_eq(teacher->error, "");
    fixture_send(server, teacher, &reset);
    ck_assert_str_eq(teacher->error, "rate_limit");
    ck_assert_int_eq(teacher->session.phase, SESSION_JOINED);
    fixture_free(server);
}
END_TEST

TEST_CASE(events, the_log_keeps_the_newest_of_each_room_and_of_all,
          a_flood_pushes_out_only_itself_also_after_a_restart_and_all_of_that_is_counted,
          a_flood_is_told_from_work_however_often_its_user_comes_back,
          a_machine_that_never_stops_uses_up_only_its_own_allowance,
          requests_are_limited_for_each_room_and_at_once,
          a_command_over_the_rate_is_refused_and_the_connection_stays)
