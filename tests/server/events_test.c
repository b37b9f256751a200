// What the event log keeps, and how much of the API and of commands may be used.
#include <stdio.h>
#include <string.h>

#include "server/api/quota.h"
#include "server/events/journal.h"
#include "tests/server/bench.h"
#include "tests/support/suite.h"

enum { NUMBERS_BYTES = 64 };

static void write_events(journal *log, const char *room_name, int count) {
    log_entry entry = {.room = room_name, .texts[FIELD_KIND] = "reset"};
    failure error = {""};
    for (int i = 0; i < count; i++)
        ck_assert_msg(journal_write(log, &entry, 1, &error), "%s", error.message);
}

static void note_number(const log_entry *entry, void *numbers) {
    size_t used = strlen(numbers);
    snprintf((char *)numbers + used, NUMBERS_BYTES - used, "%d ",
             (int)entry->numbers[FIELD_NUMBER]);
}

static void assert_kept(journal *log, const char *room_name, const char *expected) {
    char numbers[NUMBERS_BYTES] = "";
    entry_page page;
    failure error;
    ck_assert(entry_source_read(journal_source(log), room_name, &(entry_query){.limit = 9},
                                (entry_reader){note_number, numbers}, &page, &error));
    ck_assert_str_eq(numbers, expected);
}

START_TEST(the_log_keeps_the_newest_of_each_room_and_of_all) {
    failure error;
    journal *log = journal_open(NULL, (journal_retention){3, 6}, &(bool){false}, &error);
    write_events(log, "quiet", 2);
    write_events(log, "busy", 20);
    assert_kept(log, "busy", "18 19 20 ");
    assert_kept(log, "quiet", "1 2 ");
    write_events(log, "late", 2);
    assert_kept(log, "quiet", "2 ");
    assert_kept(log, "late", "1 2 ");
    journal_close(log);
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

    plain_fault fault;
    for (int i = 0; i < LIMIT_REQUESTS; i++)
        ck_assert(quota_claim(&shares, "b", 2, &fault));
    ck_assert_int_eq(try_request(&shares, "c", 2), ERROR_OVERLOADED);
    quota_release(&shares);
    ck_assert_int_eq(try_request(&shares, "c", 2), ERROR_NONE);
}
END_TEST

START_TEST(a_command_over_the_rate_is_refused_and_the_connection_stays) {
    bench *server = bench_create(60, 30);
    server->role = ROLE_INSTRUCTOR;
    guest *teacher = bench_join(server, "r", NULL);
    client_message reset = {.kind = CLIENT_COMMAND, .command.action = ACTION_RESET};
    for (int i = 0; i < LIMIT_COMMAND_BURST; i++)
        bench_send(server, teacher, &reset);
    ck_assert_str_eq(teacher->error, "");
    bench_send(server, teacher, &reset);
    ck_assert_str_eq(teacher->error, "rate_limit");
    ck_assert_int_eq(teacher->session.phase, SESSION_JOINED);
    bench_free(server);
}
END_TEST

TEST_CASE(events, the_log_keeps_the_newest_of_each_room_and_of_all,
          requests_are_limited_for_each_room_and_at_once,
          a_command_over_the_rate_is_refused_and_the_connection_stays)
