// The store, and a room manager that waits for it.
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/memory.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

typedef struct {
    server_fixture *server;
    char folder[32];
    store *rooms;
} rigging;

static rigging set_up(void) {
    rigging test = {fixture_create(60, 30), "/tmp/holdfast-XXXXXX", NULL};
    ck_assert_ptr_nonnull(mkdtemp(test.folder));
    failure error = {""};
    test.rooms = store_open(test.folder, &(bool){false}, &error);
    ck_assert_msg(test.rooms, "%s", error.message);
    test.server->rooms.keeper = sqlite_store_start(
        test.rooms, &test.server->scenes, test.server->counts, &test.server->room_box, 1, &error);
    return test;
}

static void stop_archive(rigging *test) {
    failure error;
    if (test->server->rooms.keeper)
        ck_assert(sqlite_store_stop(test->server->rooms.keeper, &error));
    test->server->rooms.keeper = NULL;
}

static void tear_down(rigging *test) {
    stop_archive(test);
    store_close(test->rooms);
    fixture_free(test->server);
    fixture_remove_folder(test->folder);
}

static void wait_for_rooms(server_fixture *server) {
    for (size_t i = 0; i < server->client_count; i++) {
        while (server->clients[i]->session.channel.parked) {
            mailbox_wait(&server->room_box, INFINITY);
            fixture_exchange(server);
        }
    }
}

// Opens a session whose mail goes out with the next exchange, and so all before any answer.
static test_client *knock(server_fixture *server) {
    test_client *visitor = fixture_connect(server, "r");
    fixture_post(server, visitor, &(client_message){.kind = CLIENT_HELLO});
    return visitor;
}

START_TEST(mail_waits_in_order_while_a_room_loads_and_only_so_much_of_it) {
    rigging test = set_up();
    server_fixture *server = test.server;
    test_client *patient = knock(server);
    test_client *hasty = knock(server);
    test_client *loud = knock(server);
    fixture_post(server, patient, &(client_message){.kind = CLIENT_PING});
    session_end(&hasty->session, CLOSE_BY_CLIENT);
    static const uint8_t noise[60003] = {0xc5, 60000 >> 8, 60000 & 0xff};
    for (int i = 0; i < 40; i++)
        fixture_post(server, loud,
                     &(client_message){.kind = CLIENT_PING, .ping = {noise, sizeof noise}});
    fixture_exchange(server);
    ck_assert(!*patient->history && hasty->session.room_has_channel);
    ck_assert_str_eq(loud->error, "flooded");

    wait_for_rooms(server);
    fixture_run(server, 0.02);
    ck_assert_str_eq(patient->history, "wjjplls");
    ck_assert(!hasty->session.room_has_channel && !loud->session.room_has_channel);
    tear_down(&test);
}
END_TEST

static uint64_t stored_tick(rigging *test) {
    byte_buffer record = {0};
    failure error;
    room_state parts = {0};
    ck_assert(store_read(test->rooms, "r", &test->server->scenes, &record, &error) &&
              saved_room_read(&record, &test->server->scenes, (save_time){0}, &parts, &error));
    uint64_t tick = world_tick(parts.world);
    world_free(parts.world);
    roster_free(&parts.absent);
    buffer_free(&record);
    return tick;
}

// How many ticks the store is behind after 3 s of walking at this speed.
static uint64_t lag_after_walking(float speed) {
    rigging test = set_up();
    test_client *walker = fixture_join(test.server, "r", NULL);
    wait_for_rooms(test.server);
    for (uint32_t seq = 1; seq <= 180; seq++) {
        user_input input = {seq, 1.0F / 60, {{0, 1.6F, 0}, QUAT_IDENTITY}, .move_x = speed};
        fixture_post(test.server, walker, &(client_message){.kind = CLIENT_INPUT, .input = input});
        fixture_run(test.server, 1.0 / 60);
    }
    stop_archive(&test);
    uint64_t lag = 180 - stored_tick(&test);
    tear_down(&test);
    return lag;
}

START_TEST(a_room_is_saved_four_times_a_second_unless_nothing_changes) {
    ck_assert_uint_le(lag_after_walking(0.2F), 16);
    ck_assert_uint_gt(lag_after_walking(0), 120);
}
END_TEST

static bool has_room(rigging *test, const char *name) {
    byte_buffer record = {0};
    failure error;
    ck_assert(store_read(test->rooms, name, &test->server->scenes, &record, &error));
    bool found = record.size > 0;
    buffer_free(&record);
    return found;
}

static void put_room(rigging *test, char name, bool touched, double date) {
    store_row row = {{name}, "workshop", touched, .record = {.bytes = (uint8_t[]){1}, .size = 1}};
    failure error;
    ck_assert(store_write(test->rooms, &row, 1, date, &error));
}

START_TEST(a_full_store_drops_only_rooms_in_which_nothing_was_moved) {
    rigging test = set_up();
    stop_archive(&test);
    put_room(&test, 'a', true, 1);
    put_room(&test, 'b', false, 3);
    put_room(&test, 'c', false, 2);
    failure error;
    bool fits = false;
    ck_assert(store_make_space(test.rooms, 4, &fits, &error) && fits && has_room(&test, "c"));
    ck_assert(store_make_space(test.rooms, 3, &fits, &error) && fits);
    ck_assert(has_room(&test, "b") && !has_room(&test, "c"));
    ck_assert(store_make_space(test.rooms, 1, &fits, &error) && !fits && has_room(&test, "a"));
    tear_down(&test);
}
END_TEST

START_TEST(a_log_whose_file_has_gone_is_not_thrown_away) {
    rigging test = set_up();
    stop_archive(&test);
    store_close(test.rooms);
    int folder = open(test.folder, O_DIRECTORY | O_CLOEXEC);
    ck_assert_int_eq(renameat(folder, STORE_FILE, folder, STORE_FILE "-wal"), 0);
    failure error;
    bool unreadable = false;
    test.rooms = store_open(test.folder, &unreadable, &error);
    ck_assert(!test.rooms && unreadable && strstr(error.message, "yet has a log"));
    ck_assert_int_eq(faccessat(folder, STORE_FILE "-wal", F_OK, 0), 0);
    close(folder);
    tear_down(&test);
}
END_TEST

TEST_CASE(store, mail_waits_in_order_while_a_room_loads_and_only_so_much_of_it,
          a_room_is_saved_four_times_a_second_unless_nothing_changes,
          a_full_store_drops_only_rooms_in_which_nothing_was_moved,
          a_log_whose_file_has_gone_is_not_thrown_away)
