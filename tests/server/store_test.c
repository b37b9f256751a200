// A room manager that waits for an SQLite storage.
#include <math.h>
#include <stdlib.h>

#include "server/room/saved_room.h"
#include "server/storage/sqlite/sqlite_storage.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

typedef struct {
    server_fixture *server;
    char folder[32];
    storage *storage, *replaced;
} store_fixture;

static store_fixture set_up(void) {
    static const atomic_bool draining;
    store_fixture test = {.server = fixture_create(60, 30), .folder = "/tmp/holdfast-XXXXXX"};
    ck_assert_ptr_nonnull(mkdtemp(test.folder));
    failure error = {""};
    storage_options options = {&test.server->scenes, test.server->metrics, &draining, LIMIT_ROOMS};
    test.storage = sqlite_storage_open(options, test.folder, &(bool){false}, &error);
    ck_assert_msg(test.storage, "%s", error.message);
    test.replaced = test.server->rooms.context.storage;
    test.server->rooms.context.storage = test.storage;
    return test;
}

// The rooms close first, and the storage writes what they leave.
static void tear_down(store_fixture *test) {
    failure error;
    room_manager_close(&test->server->rooms, test->server->now);
    ck_assert(test->storage->close(test->storage, &error));
    test->server->rooms.context.storage = test->replaced;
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
    store_fixture test = set_up();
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

static uint64_t stored_tick(store_fixture *test) {
    byte_buffer saved = {0};
    failure error;
    room_contents contents = {0};
    ck_assert(test->storage->find_room(test->storage, "r", NULL, &saved, &(bool){false},
                                       &(plain_fault){0}) &&
              saved_room_read(&saved, &test->server->scenes, (save_time){0}, &contents, &error));
    uint64_t tick = world_tick(contents.world);
    world_free(contents.world);
    roster_free(&contents.absent);
    buffer_free(&saved);
    return tick;
}

// How many ticks the store is behind after 3 s of walking at this speed.
static uint64_t lag_after_walking(float speed) {
    store_fixture test = set_up();
    test_client *walker = fixture_join(test.server, "r", NULL);
    wait_for_rooms(test.server);
    for (uint32_t seq = 1; seq <= 180; seq++) {
        user_input input = {seq, 1.0F / 60, {{0, 1.6F, 0}, QUAT_IDENTITY}, .move_x = speed};
        fixture_post(test.server, walker, &(client_message){.kind = CLIENT_INPUT, .input = input});
        fixture_run(test.server, 1.0 / 60);
    }
    uint64_t lag = 180 - stored_tick(&test);
    tear_down(&test);
    return lag;
}

START_TEST(a_room_is_saved_four_times_a_second_unless_nothing_changes) {
    ck_assert_uint_le(lag_after_walking(0.2F), 16);
    ck_assert_uint_gt(lag_after_walking(0), 120);
}
END_TEST

TEST_CASE(store, mail_waits_in_order_while_a_room_loads_and_only_so_much_of_it,
          a_room_is_saved_four_times_a_second_unless_nothing_changes)
