#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

static void acknowledge(server_fixture *server, test_client *reader, uint64_t tick) {
    fixture_send(server, reader, &(client_message){.kind = CLIENT_ACK, .ack = tick});
}

// Sends everyone a `message` whose data is `size` bytes.
static void talk(server_fixture *server, test_client *talker, uint16_t size) {
    static uint8_t data[PROTO_MAX_MESSAGE] = {0xc5};
    data[1] = (uint8_t)(size >> 8);
    data[2] = (uint8_t)size;
    proto_relay relay = {.topic = "t", .data = {data, 3 + size}};
    fixture_send(server, talker, &(client_message){.kind = CLIENT_RELAY, .relay = relay});
}

START_TEST(a_blocked_socket_gets_every_event_and_only_the_newest_state_in_order) {
    server_fixture *server = fixture_create(60, 30);
    test_client *steady = fixture_join(server, "r", NULL);
    test_client *slow = fixture_join(server, "r", NULL);
    slow->stalled = true;
    fixture_run(server, 1);
    fixture_part(server, fixture_join(server, "r", NULL), CLOSE_BY_CLIENT);
    fixture_run(server, 2);
    talk(server, steady, 1);

    slow->stalled = false;
    fixture_exchange(server);
    ck_assert_str_eq(slow->history, "wjlsm"); // welcome, join, leave, state, message
    ck_assert_uint_eq(slow->tick, steady->tick);
    ck_assert_uint_eq(steady->states, 90);
    fixture_free(server);
}
END_TEST

START_TEST(states_pause_after_half_a_second_without_an_ack) {
    server_fixture *server = fixture_create(60, 30);
    test_client *silent = fixture_join(server, "r", NULL);
    test_client *reader = fixture_join(server, "r", NULL);
    fixture_run(server, 1);
    acknowledge(server, reader, reader->tick);
    fixture_run(server, 3);
    ck_assert_uint_eq(reader->states, 30 + 15);
    ck_assert_uint_eq(silent->states, 120);

    talk(server, silent, 1);
    ck_assert_uint_eq(reader->relays, 1);
    acknowledge(server, reader, reader->tick);
    fixture_run(server, 0.1);
    ck_assert_uint_eq(reader->states, 30 + 15 + 3);
    ck_assert_uint_eq(reader->tick, silent->tick);
    fixture_free(server);
}
END_TEST

START_TEST(an_ack_from_the_future_covers_only_what_was_sent) {
    server_fixture *server = fixture_create(240, 240);
    test_client *reader = fixture_join(server, "r", NULL);
    acknowledge(server, reader, 1000000);
    fixture_run(server, 2);
    ck_assert_uint_eq(reader->states, 120);
    fixture_free(server);
}
END_TEST

START_TEST(a_reader_too_far_behind_is_told_so_and_can_resume) {
    server_fixture *server = fixture_create(60, 30);
    test_client *talker = fixture_join(server, "r", NULL);
    test_client *steady = fixture_join(server, "r", NULL);
    test_client *slow = fixture_join(server, "r", NULL);
    slow->stalled = true;
    for (int i = 0; i < 100; i++) {
        talk(server, talker, 50000);
        fixture_run(server, 0.1);
    }
    slow->stalled = false;
    fixture_exchange(server);
    ck_assert_str_eq(slow->error, "too_slow");
    ck_assert_uint_eq(slow->relays, LIMIT_QUEUED_BYTES / 50000 + 1);
    ck_assert(steady->relays == 100 && !*steady->error && !*talker->error);
    ck_assert_uint_eq(fixture_join(server, "r", slow->secret)->id, slow->id);
    fixture_free(server);
}
END_TEST

START_TEST(frames_are_right_on_both_sides_of_each_length_boundary) {
    server_fixture *server = fixture_create(60, 30);
    test_client *talker = fixture_join(server, "r", NULL);
    test_client *reader = fixture_join(server, "r", NULL);
    for (uint16_t size = 80; size < 110; size++)
        talk(server, talker, size);
    for (uint16_t size = 65495; size <= 65506; size++)
        talk(server, talker, size);
    ck_assert_str_eq(talker->error, "");
    ck_assert_uint_eq(reader->relays, 42);
    fixture_free(server);
}
END_TEST

START_TEST(a_burst_is_not_copied_for_each_receiver_and_keeps_its_order) {
    server_fixture *server = fixture_create(60, 30);
    test_client *talker = fixture_join(server, "r", NULL);
    test_client *slow = fixture_join(server, "r", NULL);
    slow->stalled = true;
    for (int i = 0; i < 8; i++) {
        talk(server, talker, 50000);
        if (i == 1)
            fixture_join(server, "r", NULL);
        if (i == 4)
            fixture_run(server, 0.1);
    }
    ck_assert_uint_lt(slow->session.outbox.frames.capacity, 50000);

    slow->stalled = false;
    fixture_exchange(server);
    ck_assert_str_eq(slow->history, "wmmjmmmsmmm");
    ck_assert_uint_lt(server->bytes.capacity, 400000); // No write carried all of them.
    ck_assert_uint_eq(outbox_size(&slow->session.outbox), 0);

    slow->stalled = true;
    talk(server, talker, 50000); // Left in the outbox, for the leak checker.
    fixture_free(server);
}
END_TEST

START_TEST(a_client_that_sends_without_end_is_stopped) {
    server_fixture *server = fixture_create(60, 30);
    test_client *chatty = fixture_join(server, "r", NULL);
    int sent = 0;
    for (; !*chatty->error && sent < 100000; sent++)
        acknowledge(server, chatty, 0);
    ck_assert_str_eq(chatty->error, "rate_limit");
    ck_assert_int_gt(sent, 30000);
    fixture_free(server);
}
END_TEST

TEST_CASE(readers, a_blocked_socket_gets_every_event_and_only_the_newest_state_in_order,
          states_pause_after_half_a_second_without_an_ack,
          an_ack_from_the_future_covers_only_what_was_sent,
          a_reader_too_far_behind_is_told_so_and_can_resume,
          frames_are_right_on_both_sides_of_each_length_boundary,
          a_burst_is_not_copied_for_each_receiver_and_keeps_its_order,
          a_client_that_sends_without_end_is_stopped)
