// Heartbeats and resuming, by a clock that the test turns.
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

// A second of the I/O thread's life, in which a `live` client answers pings.
static void pass_second(server_fixture *server, test_client *client, bool live) {
    size_t pings = client->pings;
    fixture_run(server, 1);
    session_watch(&client->session, server->now + 1e-6);
    fixture_exchange(server);
    if (live && client->pings > pings)
        session_heard(&client->session, server->now);
}

START_TEST(a_client_that_holds_its_states_back_for_minutes_stays_and_hears_from_the_server) {
    server_fixture *server = fixture_create(60, 30);
    server->speaks = CODEC_PACKED;
    test_client *loader = fixture_join(server, "r", NULL);
    for (int second = 0; second < 300; second++) {
        fixture_send(server, loader, &(client_message){.kind = CLIENT_ACK, .ack = 0});
        pass_second(server, loader, false);
    }
    ck_assert_str_eq(loader->error, "");
    ck_assert_uint_eq(loader->states, 15);
    ck_assert_uint_ge(loader->pings, 300 / (TIME_TO_PING + 2));

    fixture_send(server, loader, &(client_message){.kind = CLIENT_ACK, .ack = loader->tick});
    fixture_run(server, 0.1);
    ck_assert_uint_gt(loader->tick, 18000);
    fixture_free(server);
}
END_TEST

START_TEST(an_idle_spectator_stays_for_as_long_as_it_answers_pings) {
    server_fixture *server = fixture_create(60, 30);
    server->role = ROLE_SPECTATOR;
    test_client *idle = fixture_join(server, "r", NULL);
    for (int second = 0; second < 130; second++)
        pass_second(server, idle, true);
    ck_assert_str_eq(idle->error, "");
    for (int second = 0; second < TIME_TO_LOSE; second++)
        pass_second(server, idle, false);
    ck_assert_str_eq(idle->error, "timeout");
    fixture_free(server);
}
END_TEST

static proto_state latest; // Only what it holds by value may be read.

static void keep_latest(const test_client *reader, const proto_state *state) {
    (void)reader;
    latest = *state;
}

static void post_squeeze(server_fixture *server, test_client *user, uint32_t *seq, float squeeze) {
    user_input input = {++*seq, 1.0F / 60, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    input.hands[HAND_RIGHT] = (hand_input){.source = HAND_CONTROLLER,
                                           .grip = {{0, 1.2F, -0.5F}, {0.7071F, 0, 0, 0.7071F}},
                                           .squeeze = squeeze};
    fixture_post(server, user, &(client_message){.kind = CLIENT_INPUT, .input = input});
}

static void squeeze_for(server_fixture *server, test_client *user, uint32_t *seq, float squeeze,
                        int ticks) {
    for (; ticks > 0; ticks--) {
        post_squeeze(server, user, seq, squeeze);
        fixture_run(server, 1.0 / 60);
    }
}

static server_fixture *fixture_with_bar(void) {
    server_fixture *server = fixture_create(60, 30);
    server->listen = keep_latest;
    scene_builder builder = builder_with_floor();
    vec3 half = {0.015F, 0.06F, 0.015F};
    mesh_box(builder_object(&builder, (vec3){0, 1.2F, -0.5F}), vec_scale(half, -1), half);
    catalog_free(&server->scenes);
    server->scenes = fixture_catalog(builder);
    return server;
}

// What a user holds on resuming, after a link that was lost for so long with a bar in hand.
static uint32_t holding_after(double seconds) {
    server_fixture *server = fixture_with_bar();
    test_client *first = fixture_join(server, "r", NULL);
    uint32_t seq = 0;
    squeeze_for(server, first, &seq, 0.38F, 10);
    squeeze_for(server, first, &seq, 1, 10);
    ck_assert_uint_eq(latest.body.hands[HAND_RIGHT].holding, 1);
    proto_avatar before = latest.body;
    fixture_part(server, first, CLOSE_LOST);
    fixture_run(server, seconds);

    test_client *second = fixture_join(server, "r", first->secret);
    seq = 0;
    squeeze_for(server, second, &seq, 1, 180);
    ck_assert_uint_eq(second->id, first->id);
    ck_assert_mem_eq(latest.body.feet, before.feet, sizeof before.feet);
    fixture_free(server);
    return latest.body.hands[HAND_RIGHT].holding;
}

START_TEST(a_resume_keeps_the_place_and_through_a_stall_the_hold) {
    ck_assert_uint_eq(holding_after(0), 1);
    ck_assert_uint_eq(holding_after(11.5), 1);
    ck_assert_uint_eq(holding_after(30), 0);
}
END_TEST

// What was sent during the pause reaches the room before its next tick, or after it.
START_TEST(a_user_is_current_and_holding_within_a_second_of_a_pause_of_the_server) {
    const double pauses[] = {2.5, 10, 40};
    for (int run = 0; run < 6; run++) {
        server_fixture *server = fixture_with_bar();
        test_client *user = fixture_join(server, "r", NULL);
        uint32_t seq = 0;
        squeeze_for(server, user, &seq, 0.38F, 10);
        squeeze_for(server, user, &seq, 1, 10);
        server->now += pauses[run / 2];
        if (run % 2)
            fixture_run(server, 0.1);
        for (int left = (int)(60 * pauses[run / 2]); left > 0; left--)
            post_squeeze(server, user, &seq, 1);
        fixture_exchange(server);
        squeeze_for(server, user, &seq, 1, 60);
        ck_assert_str_eq(user->error, "");
        ck_assert_uint_ge(latest.rig.seq, seq - 2);
        ck_assert_uint_eq(latest.body.hands[HAND_RIGHT].holding, 1);
        fixture_free(server);
    }
}
END_TEST

START_TEST(inputs_that_were_held_up_with_their_hello_are_caught_up_with) {
    server_fixture *server = fixture_with_bar();
    test_client *user = fixture_connect(server, "r");
    server->now += 8;
    fixture_post(server, user, &(client_message){.kind = CLIENT_HELLO});
    uint32_t seq = 0;
    while (seq < 8 * 60)
        post_squeeze(server, user, &seq, 0);
    fixture_exchange(server);
    fixture_run(server, 0.5);
    ck_assert_str_eq(user->error, "");
    ck_assert_uint_eq(latest.rig.seq, seq);
    fixture_free(server);
}
END_TEST

TEST_CASE(links, a_user_is_current_and_holding_within_a_second_of_a_pause_of_the_server,
          inputs_that_were_held_up_with_their_hello_are_caught_up_with,
          a_client_that_holds_its_states_back_for_minutes_stays_and_hears_from_the_server,
          an_idle_spectator_stays_for_as_long_as_it_answers_pings,
          a_resume_keeps_the_place_and_through_a_stall_the_hold)
