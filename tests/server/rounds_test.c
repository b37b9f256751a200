// Reading in rounds: when the threads meet, which sockets wait, and what rooms make of it.
#include "collision/hand/tracking/skeleton.h"
#include "server/runtime/tick_clock.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"

#define START 1000.0
#define TICK (1.0 / 60)

// Two I/O threads, each with half of the clients that it takes, which have planned their first
// round.
static void start_rounds(tick_clock *clock) {
    tick_clock_init(clock, 60, 30, 2, START);
    for (size_t thread = 0; thread < 2; thread++)
        tick_clock_set_streams(clock, thread, LIMIT_STREAMS_READ_AT_ONCE / 2);
    for (size_t thread = 0; thread < 2; thread++)
        tick_clock_promise_round(clock, thread, tick_clock_plan_round(clock, thread, START));
}

// Returns whether it wakes the rooms.
static bool read_round(tick_clock *clock, size_t thread, double now) {
    return tick_clock_promise_round(clock, thread, tick_clock_plan_round(clock, thread, now));
}

START_TEST(few_clients_are_read_at_once_and_each_tick_runs_at_its_time) {
    tick_clock clock;
    tick_clock_init(&clock, 60, 30, 2, START);
    tick_clock_set_streams(&clock, 0, LIMIT_STREAMS_READ_AT_ONCE - 1);
    ck_assert(isinf(tick_clock_plan_round(&clock, 0, START)));
    uint64_t last = 0;
    for (int tick = 1; tick <= 600; tick++) {
        double next = tick_clock_next(&clock, last);
        ck_assert_double_eq_tol(next, START + tick * TICK, 1e-9);
        ck_assert_uint_eq(tick_clock_take(&clock, &last, next - 0.001), 0);
        ck_assert_uint_eq(tick_clock_take(&clock, &last, next), 1);
    }
    ck_assert_uint_eq(tick_clock_take(&clock, &last, START + 20), 1);
    ck_assert_uint_eq(tick_clock_take(&clock, &last, START + 20), 0);
}
END_TEST

START_TEST(rooms_tick_once_the_last_thread_has_read) {
    tick_clock clock;
    start_rounds(&clock);
    uint64_t last = 0;
    for (int round = 1; round <= 300; round++) {
        double now = START + 2 * round * TICK;
        ck_assert_uint_eq(tick_clock_take(&clock, &last, now - TICK), 0);
        ck_assert_uint_eq(tick_clock_due(&clock, last, now - TICK), 1);
        ck_assert(!read_round(&clock, round % 2, now));
        ck_assert_uint_eq(tick_clock_take(&clock, &last, now + 0.001), 0);
        ck_assert(read_round(&clock, 1 - round % 2, now + 0.002));
        ck_assert_uint_eq(tick_clock_take(&clock, &last, now + 0.002), 2);
    }
}
END_TEST

START_TEST(an_io_thread_that_hangs_costs_the_rooms_no_tick) {
    tick_clock clock;
    start_rounds(&clock);
    uint64_t last = 0;
    for (int round = 1; round <= 30; round++) {
        read_round(&clock, 0, START + 2 * round * TICK);
        double next = tick_clock_next(&clock, last);
        ck_assert_double_eq_tol(next, START + (2 * round + 1) * TICK, 1e-9);
        ck_assert_uint_eq(tick_clock_take(&clock, &last, next), 2);
    }
}
END_TEST

START_TEST(rounds_end_when_the_clients_stop) {
    tick_clock clock;
    start_rounds(&clock);
    tick_clock_set_streams(&clock, 1, 0);
    double now = START + 2 * TICK;
    ck_assert(!read_round(&clock, 1, now));
    ck_assert(read_round(&clock, 0, now));
    uint64_t last = 0;
    ck_assert_uint_eq(tick_clock_take(&clock, &last, now), 1);
    ck_assert_double_eq_tol(tick_clock_next(&clock, last), now + TICK, 1e-9);
}
END_TEST

START_TEST(rounds_are_thirty_a_second_or_more_and_fit_between_states) {
    // Ticks and states a second, and the ticks of a round.
    static const unsigned RATES[][3] = {{60, 30, 2}, {60, 60, 1}, {60, 20, 1},  {60, 10, 2},
                                        {60, 25, 1}, {90, 30, 3}, {120, 60, 2}, {240, 1, 8},
                                        {30, 30, 1}, {29, 29, 0}, {1, 1, 0}};
    for (size_t i = 0; i < sizeof RATES / sizeof *RATES; i++) {
        tick_clock clock;
        tick_clock_init(&clock, RATES[i][0], RATES[i][1], 1, START);
        tick_clock_set_streams(&clock, 0, 100);
        double round = tick_clock_plan_round(&clock, 0, START);
        ck_assert_uint_eq(isinf(round) ? 0 : lround((round - START) * RATES[i][0]), RATES[i][2]);
    }
}
END_TEST

// ---- Which sockets wait

static void post_input(server_fixture *server, test_client *from, uint32_t seq) {
    user_input input = {seq, (float)TICK, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    fixture_post(server, from, &(client_message){.kind = CLIENT_INPUT, .input = input});
}

static bool can_wait(const server_fixture *server, const test_client *client) {
    return urgency_can_wait(&client->session.urgency, server->now, server->now + 2 * TICK);
}

START_TEST(only_a_stream_of_nothing_but_inputs_waits) {
    server_fixture *server = fixture_create(60, 30);
    test_client *trainee = fixture_join(server, "r", NULL);
    server->role = ROLE_INSTRUCTOR;
    test_client *instructor = fixture_join(server, "r", NULL);
    ck_assert(!can_wait(server, trainee));
    post_input(server, trainee, 1);
    post_input(server, instructor, 1);
    ck_assert(can_wait(server, trainee) && !can_wait(server, instructor));

    fixture_send(server, trainee, &(client_message){.kind = CLIENT_FOLLOW});
    fixture_send(server, instructor, &(client_message){.kind = CLIENT_FOLLOW});
    ck_assert(!can_wait(server, trainee));
    fixture_run(server, 1.1);
    post_input(server, trainee, 2);
    post_input(server, instructor, 2);
    ck_assert(can_wait(server, trainee) && !can_wait(server, instructor));
    fixture_run(server, 0.3);
    ck_assert(!can_wait(server, trainee));
    fixture_free(server);
}
END_TEST

static void ping_every(double interval) {
    urgency urgency = {0};
    int pings = 0, rounds = 0, waited = 0;
    for (double now = START; pings < 60; now += 2 * TICK) {
        urgency_note_input(&urgency, now);
        double next = now + 2 * TICK;
        bool waits = urgency_can_wait(&urgency, now, next);
        rounds++;
        waited += waits;
        double ping = START + 0.01 + pings * interval + (pings % 3 ? 0 : 0.012); // It jitters.
        if (ping >= next)
            continue;
        ck_assert_msg(!waits || pings < 2, "ping %d waited", pings);
        urgency_note_ping(&urgency, waits ? now : ping, waits ? next : ping);
        pings++;
    }
    ck_assert_double_gt(waited, 0.85 * rounds);
}

START_TEST(pings_at_any_interval_are_soon_read_at_once_and_most_inputs_still_wait) {
    ping_every(0.5);
    ping_every(1);
    ping_every(2.51);
    ping_every(5);
}
END_TEST

START_TEST(a_ping_that_does_not_come_is_given_up) {
    urgency urgency = {0};
    urgency_note_ping(&urgency, START, START);
    urgency_note_input(&urgency, START + 1.1);
    ck_assert(urgency_can_wait(&urgency, START + 1.1, START + 1.2));
}
END_TEST

// ---- Rooms

static proto_state latest; // Only what it holds by value may be read.

static void keep_latest(const test_client *reader, const proto_state *state) {
    (void)reader;
    latest = *state;
}

static void begin_rounds_after(int ticks) {
    server_fixture *server = fixture_create(60, 30);
    server->listen = keep_latest;
    test_client *user = fixture_join(server, "r", NULL);
    fixture_run(server, ticks * TICK);
    server->rooms.context.ticks_due = 2;
    uint32_t seq = 0;
    for (int round = 0; round < 60; round++) {
        uint64_t tick = user->tick;
        for (int input = 0; input < round % 4 + 1; input++)
            post_input(server, user, ++seq);
        fixture_exchange(server);
        server->now += TICK;
        fixture_run(server, TICK);
        ck_assert_uint_eq(latest.rig.seq, seq);
        ck_assert(round == 0 || user->tick == tick + 2);
    }
    fixture_free(server);
}

START_TEST(each_round_ends_in_a_state_that_has_all_of_its_inputs) {
    begin_rounds_after(10);
    begin_rounds_after(11);
}
END_TEST

START_TEST(in_a_crowd_only_those_who_touch_something_are_fetched_for_each_tick) {
    scene_builder builder = builder_with_floor();
    scene *scene = builder_bake(&builder);
    builder_free(&builder);
    world *world = world_create(scene);
    for (int i = 0; i < 32; i++)
        world_join(world, (join_options){0});
    user_input input = {.dt = (float)TICK, .head = {{0, 0.7F, 0}, QUAT_IDENTITY}};
    input.hands[HAND_RIGHT].source = HAND_BARE;
    for (uint32_t round = 1; round <= 10; round++) {
        for (input.seq = 2 * round - 1; input.seq <= 2 * round; input.seq++) {
            for (user_id user = 1; user <= 2; user++) {
                pose wrist = {{0.2F, user == 1 ? 0.5F : -0.03F, 0}, QUAT_IDENTITY};
                skeleton_pose(HAND_RIGHT, wrist, (float[5]){0}, input.hands[HAND_RIGHT].joints);
                world_submit(world, user, &input);
            }
        }
        world_leave_inputs(world, 1);
        world_step(world, TICK);
        ck_assert_uint_eq(world_view_rig(world, 1).seq, 2UL * round);
        ck_assert(round < 5 || world_view_rig(world, 2).seq == 2 * round - 1);
        world_leave_inputs(world, 0);
        world_step(world, TICK);
    }
    world_free(world);
    scene_free(scene);
}
END_TEST

START_TEST(the_inputs_of_a_round_are_spread_over_its_ticks) {
    scene_builder builder = builder_with_floor();
    scene *scene = builder_bake(&builder);
    builder_free(&builder);
    world *world = world_create(scene);
    user_id user = world_join(world, (join_options){0});
    user_input input = {.dt = 1.0F / 120, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    for (input.seq = 1; input.seq <= 6; input.seq++)
        world_submit(world, user, &input);
    for (uint32_t tick = 1; tick <= 3; tick++) {
        world_leave_inputs(world, 3 - tick);
        world_step(world, TICK);
        ck_assert_uint_eq(world_view_rig(world, user).seq, 2UL * tick);
    }

    // A client is told of the tick in which its input came, and not of the round's first.
    input.dt = (float)TICK;
    input.has_tick = true;
    for (int i = 0; i < 2; i++, input.seq++) {
        input.tick = (uint32_t)world_tick(world) + 3 + i;
        world_submit(world, user, &input);
    }
    for (uint32_t tick = 1; tick <= 2; tick++) {
        world_leave_inputs(world, 2 - tick);
        world_step(world, TICK);
        exact_view view;
        world_view_exact(world, user, &view);
        ck_assert_int_eq(view.timing.margin, 2);
    }

    // One that was predicted for a tick does not miss it.
    input.tick = (uint32_t)world_tick(world) + 1;
    world_submit(world, user, &input);
    world_leave_inputs(world, 2);
    world_step(world, TICK);
    ck_assert_uint_eq(world_view_rig(world, user).seq, input.seq);
    world_free(world);
    scene_free(scene);
}
END_TEST

TEST_CASE(rounds, few_clients_are_read_at_once_and_each_tick_runs_at_its_time,
          rooms_tick_once_the_last_thread_has_read, an_io_thread_that_hangs_costs_the_rooms_no_tick,
          rounds_end_when_the_clients_stop,
          rounds_are_thirty_a_second_or_more_and_fit_between_states,
          only_a_stream_of_nothing_but_inputs_waits,
          pings_at_any_interval_are_soon_read_at_once_and_most_inputs_still_wait,
          a_ping_that_does_not_come_is_given_up,
          each_round_ends_in_a_state_that_has_all_of_its_inputs,
          in_a_crowd_only_those_who_touch_something_are_fetched_for_each_tick,
          the_inputs_of_a_round_are_spread_over_its_ticks)
