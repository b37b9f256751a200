// One room never takes a thread from the others. Work is counted by a clock that the tests turn, so
// none of this depends on how fast anything really is.

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/room/commands.h"
#include "server/room/scheduling/time_share.h"
#include "server/room/welcome.h"
#include "tests/server/server_fixture.h"
#include "tests/support/suite.h"
#include "world/commands.h"
#include "world/users.h"

#define TICK (1.0 / 60)

static room *room_of(const test_client *client) {
    return client->session.channel.member->room;
}

static test_client *join_numbered(server_fixture *server, const char *stem, int number) {
    char name[32];
    snprintf(name, sizeof name, "%s-%d", stem, number);
    return fixture_join(server, name, NULL);
}

static void post_input(server_fixture *server, test_client *from, uint32_t seq) {
    user_input input = {seq, 1.0F / 60, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}};
    fixture_post(server, from, &(client_message){.kind = CLIENT_INPUT, .input = input});
}

static void post_reset(server_fixture *server, test_client *from) {
    proto_command reset = {.action = ACTION_RESET, .has_id = true};
    fixture_post(server, from, &(client_message){.kind = CLIENT_COMMAND, .command = reset});
}

static uint32_t applied_seq(const test_client *client) {
    return users_find(room_of(client)->contents.world, client->id)->user->state.seq;
}

// Mail in, one tick, and mail out. Returns the seconds of work.
static double run_round(server_fixture *server) {
    double before = server->worked;
    fixture_exchange(server);
    fixture_run(server, TICK);
    return server->worked - before;
}

// ---- Shares of time

static double read_number(void *number) {
    return *(double *)number;
}

// Does up to so many pieces of work, each of which leaves as much again to finish.
static int work(time_share *share, time_account *account, double *time, int pieces, double each) {
    work_clock clock = {read_number, time};
    time_turn turn;
    time_turn_begin(&turn, share, account, &clock, 0);
    const work_budget *budget = time_turn_start(&turn, *time);
    int done = 0;
    for (; done < pieces && !budget_spent(budget); done++)
        *time += each;
    *time += done * each;
    time_turn_stop(&turn, done == pieces, *time);
    time_turn_end(&turn, share, account);
    return done;
}

START_TEST(heavy_rooms_share_evenly_what_a_light_one_leaves) {
    enum { ROUNDS = 3000, MOST = 200 };
    const double pool = 0.008;
    for (int rooms = 1; rooms <= MOST; rooms *= rooms == 1 ? 2 : 10) {
        time_share share = {0};
        time_account heavy[MOST] = {0}, light = {0};
        int done[MOST] = {0};
        double time = 0;
        for (int round = 0; round < ROUNDS; round++) {
            double started = time;
            time_share_begin_round(&share, pool, (size_t)rooms + 1, 30);
            for (int i = 0; i < rooms; i++)
                done[i] += work(&share, &heavy[i], &time, 100000, 1e-5);
            ck_assert_int_eq(work(&share, &light, &time, 2, 5e-6), 2);
            ck_assert_double_le(time - started, (round ? 2.1 : 5) * pool);
        }
        ck_assert_double_eq_tol(time / ROUNDS, pool, 0.15 * pool);
        for (int i = 0; i < rooms; i++)
            ck_assert_double_eq_tol(2e-5 * done[i], time / rooms, 0.2 * time / rooms);
    }
}

// ---- Loose objects

// A metre apart and far above the workshop, so that they fall for the length of a test.
static object_id drop(room *room, int count) {
    world *world = room->contents.world;
    object_id id = 0;
    for (int i = 0; i < count; i++) {
        object_placement at = {{i % 64, 900, floor(i / 64.0)}, .falls = true};
        ck_assert_int_eq(command_spawn(world, "mug", NULL, &at, &id), COMMAND_DONE);
    }
    return id;
}

static float height_of(const room *room, object_id id) {
    const world *world = room->contents.world;
    return world_view_object(world, world_object_slot(world, id)).pose.position.y;
}

static uint64_t count_moves(const world *world) {
    uint64_t moves = 0;
    for (object_slot slot = 1; slot <= world_object_count(world); slot++)
        moves += object_at(&world->objects.collision, slot)->moves;
    return moves;
}

// Each move of an object takes a tenth of a millisecond.
static double read_moves(void *context) {
    server_fixture *server = context;
    uint64_t moves = 0;
    for (size_t i = 0; i < server->rooms.awake; i++)
        moves += count_moves(server->rooms.rooms[i].room->contents.world);
    return server->worked = 1e-4 * (double)moves;
}

static int count_text(const char *text, const char *wanted) {
    int count = 0;
    for (; (text = strstr(text, wanted)); text++)
        count++;
    return count;
}

static int count_in_metrics(const server_fixture *server, const char *wanted) {
    static char text[32 << 10];
    FILE *out = fmemopen(text, sizeof text, "w");
    metrics_print(server->metrics, out);
    ck_assert_int_eq(fclose(out), 0);
    return count_text(text, wanted);
}

static int count_in_log(FILE *log, const char *wanted) {
    static char text[256 << 10];
    fflush(stderr);
    ssize_t size = pread(fileno(log), text, sizeof text - 1, 0);
    ck_assert_int_ge(size, 0);
    text[size] = '\0';
    return count_text(text, wanted);
}

START_TEST(only_the_loose_objects_of_rooms_over_their_budget_slow_down) {
    enum { BUSY = METRICS_NAMED_ROOMS + 2, ROUNDS = 120 };
    server_fixture *server = fixture_create(60, 30);
    FILE *log = tmpfile();
    ck_assert(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    test_client *bystander = fixture_join(server, "quiet", NULL);
    object_id mug = drop(room_of(bystander), 1);
    object_id last = 0;
    for (int i = 1; i <= BUSY; i++)
        last = drop(room_of(join_numbered(server, "busy", i)), 20);
    float start = height_of(room_of(bystander), mug);
    server->rooms.context.clock = (work_clock){read_moves, server};
    double before = read_moves(server);
    for (uint32_t seq = 1; seq <= ROUNDS; seq++) {
        for (size_t i = 0; i < server->client_count; i++)
            post_input(server, server->clients[i], seq);
        double seconds = run_round(server); // With no budget, four ticks' worth.
        ck_assert(seq < 10 || seconds < TICK);
        for (size_t i = 0; i < server->client_count; i++)
            ck_assert_uint_eq(applied_seq(server->clients[i]), seq);
    }
    ck_assert_double_lt(server->worked - before, 0.55 * ROUNDS * TICK);
    ck_assert_float_eq_tol(start - height_of(room_of(bystander), mug), 2 * GRAVITY, 0.4F);
    for (size_t i = 0; i <= BUSY; i++) {
        ck_assert_uint_ge(server->clients[i]->states, ROUNDS / 2 - 1);
        float fallen = start - height_of(room_of(server->clients[i]), i ? last : mug);
        ck_assert_msg(i == 0 || (fallen > 0.02F && fallen < 2), "%zu fell %f m", i, fallen);
    }
    ck_assert_int_eq(count_in_log(log, "event=room_slowed room=busy-7 what=objects\n"), 1);
    ck_assert_int_eq(count_in_log(log, "event=room_slowed"), BUSY);
    ck_assert_int_eq(count_in_metrics(server, "\nholdfast_slowed_rooms 34\n"), 1);
    ck_assert_int_eq(count_in_metrics(server, "\nholdfast_room_slowed{room=\"busy-"),
                     METRICS_NAMED_ROOMS);

    fixture_count_work(server, 0);
    for (size_t i = 2; i <= BUSY; i++)
        command_reset(room_of(server->clients[i])->contents.world, false);
    drop(room_of(server->clients[1]), 200);
    fixture_run(server, TICK);
    server->rooms.context.clock = (work_clock){read_moves, server};
    fixture_run(server, 3.5);
    ck_assert_int_eq(count_in_log(log, "event=room_recovered"), BUSY - 1);
    ck_assert_int_eq(count_in_metrics(server, "\nholdfast_room_slowed{"), 1);
    ck_assert_int_eq(
        count_in_metrics(server, "\nholdfast_room_slowed{room=\"busy-1\",what=\"objects\"} 1\n"),
        1);
    fixture_free(server);
    ck_assert_int_eq(fclose(log), 0);
}

START_TEST(a_late_tick_is_not_caught_up_past_the_budget) {
    server_fixture *server = fixture_create(60, 30);
    room *busy = room_of(fixture_join(server, "busy", NULL));
    drop(busy, 100);
    server->rooms.context.clock = (work_clock){read_moves, server};
    read_moves(server);
    server->now += 0.1;
    ck_assert_double_le(run_round(server), 0.0101); // One step of the five or six.
    fixture_free(server);
}

START_TEST(a_step_that_would_take_many_ticks_is_taken_in_parts) {
    enum { MUGS = 2000, ROUNDS = 90 };
    server_fixture *server = fixture_create(60, 30);
    test_client *user = fixture_join(server, "busy", NULL);
    room *busy = room_of(user);
    object_id last = drop(busy, MUGS);
    float start = height_of(busy, last);
    fixture_count_work(server, 0.0001); // For each object: twelve ticks in all.
    for (uint32_t seq = 1; seq <= ROUNDS; seq++) {
        post_input(server, user, seq);
        uint64_t moves = count_moves(busy->contents.world);
        ck_assert_double_lt(run_round(server), 0.6 * TICK);
        ck_assert_uint_lt(count_moves(busy->contents.world) - moves, 100);
        ck_assert_uint_eq(applied_seq(user), seq);
    }
    for (object_id id = last; id > last - MUGS; id--) // Each has had its turns.
        ck_assert_float_lt(height_of(busy, id), start - 0.002F);
    fixture_free(server);
}

// ---- Inputs

START_TEST(a_backlog_of_inputs_is_spread_over_ticks_and_delays_nobody_else_for_long) {
    enum { SENDERS = 20, BACKLOG = 120 };
    server_fixture *server = fixture_create(60, 30);
    test_client *bystander = fixture_join(server, "quiet", NULL);
    for (int i = 0; i < SENDERS; i++)
        fixture_join(server, "busy", NULL);
    test_client *neighbour = fixture_join(server, "busy", NULL);
    fixture_run(server, 2);
    for (int i = 1; i <= SENDERS; i++)
        for (uint32_t seq = 1; seq <= BACKLOG; seq++)
            post_input(server, server->clients[i], seq);
    fixture_count_work(server, 0.0002);
    for (uint32_t seq = 1; seq <= 30; seq++) {
        post_input(server, bystander, seq);
        post_input(server, neighbour, seq);
        ck_assert_double_lt(run_round(server), 0.04); // A second of each one's would take 0.24.
        ck_assert_uint_eq(applied_seq(bystander), seq);
        ck_assert_uint_le(seq - applied_seq(neighbour), 10);
    }
    for (int i = 1; i <= SENDERS; i++)
        ck_assert_uint_eq(applied_seq(server->clients[i]), BACKLOG);
    fixture_free(server);
}

START_TEST(a_room_whose_inputs_cost_too_much_is_named_and_takes_no_more_users) {
    server_fixture *server = fixture_create(60, 30);
    test_client *bystander = fixture_join(server, "quiet", NULL);
    for (int i = 0; i < 30; i++)
        fixture_join(server, "busy", NULL);
    fixture_count_work(server, 0.002);
    for (uint32_t seq = 1; seq <= 90; seq++) {
        for (size_t i = 0; i < server->client_count; i++)
            post_input(server, server->clients[i], seq);
        run_round(server);
        ck_assert_uint_eq(applied_seq(bystander), seq);
    }
    for (size_t i = 1; i < server->client_count; i++) { // All have had their turns.
        ck_assert_uint_le(
            abs((int)applied_seq(server->clients[i]) - (int)applied_seq(server->clients[1])), 5);
        ck_assert_uint_gt(applied_seq(server->clients[i]), 5);
        ck_assert_uint_lt(applied_seq(server->clients[i]), 90);
    }
    ck_assert_int_eq(count_in_metrics(server, "{room=\"busy\",what=\"inputs\"} 1\n"), 1);
    ck_assert_str_eq(fixture_join(server, "busy", NULL)->error, "overloaded");
    ck_assert_uint_ne(fixture_join(server, "quiet", NULL)->id, 0);
    server->role = ROLE_INSTRUCTOR;
    ck_assert_uint_ne(fixture_join(server, "busy", NULL)->id, 0);
    fixture_free(server);
}

// ---- Requests

static test_client *knock(server_fixture *server, const char *room) {
    test_client *visitor = fixture_connect(server, room);
    fixture_post(server, visitor, &(client_message){.kind = CLIENT_HELLO});
    return visitor;
}

static size_t count_welcomed(const server_fixture *server) {
    size_t count = 0;
    for (size_t i = 0; i < server->client_count; i++)
        count += server->clients[i]->id != 0;
    return count;
}

START_TEST(a_storm_of_joins_takes_turns_with_ticks_and_with_other_rooms) {
    enum { STORM = 200 };
    server_fixture *server = fixture_create(60, 30);
    fixture_join(server, "quiet", NULL);
    fixture_join(server, "busy", NULL);
    fixture_count_work(server, 0.002);
    for (int i = 0; i < STORM; i++)
        knock(server, "busy");
    test_client *newcomer = knock(server, "quiet");
    for (size_t before = 2, rounds = 1; before < server->client_count; rounds++) {
        run_round(server);
        size_t welcomed = count_welcomed(server);
        ck_assert(welcomed > before && welcomed <= before + 10);
        ck_assert_uint_ne(newcomer->id, 0);
        before = welcomed;
    }
    for (uint32_t i = 0; i < STORM; i++) // First come, first served.
        ck_assert_uint_eq(server->clients[2 + i]->id, 2 + i);
    fixture_free(server);
}

START_TEST(a_flood_of_commands_holds_up_neither_its_senders_inputs_nor_anyone_else) {
    enum { FLOOD = 100 };
    server_fixture *server = fixture_create(60, 30);
    server->role = ROLE_INSTRUCTOR;
    test_client *flooder = fixture_join(server, "busy", NULL);
    test_client *talker = fixture_join(server, "busy", NULL);
    fixture_count_work(server, 0.002);
    for (int i = 0; i < FLOOD; i++)
        post_reset(server, flooder);
    fixture_post(server, flooder, &(client_message){.kind = CLIENT_RELAY, .relay.topic = "last"});
    post_input(server, flooder, 1);
    fixture_post(server, talker, &(client_message){.kind = CLIENT_RELAY, .relay.topic = "hello"});
    run_round(server);
    ck_assert_uint_eq(applied_seq(flooder), 1);
    ck_assert_uint_eq(flooder->relays, 1);
    int rounds = 1;
    for (; !talker->relays; rounds++) // What the flooder sent last keeps its place.
        run_round(server);
    ck_assert(rounds > FLOOD / 5 && rounds < FLOOD / 2);
    ck_assert_str_eq(flooder->error, "");
    fixture_free(server);
}

START_TEST(a_room_whose_commands_each_outlast_a_tick_gets_few_of_them) {
    server_fixture *server = fixture_create(60, 30);
    server->role = ROLE_INSTRUCTOR;
    test_client *flooder = fixture_join(server, "busy", NULL);
    fixture_count_work(server, 0.05);
    for (int i = 0; i < 100; i++)
        post_reset(server, flooder);
    int commands = 0;
    for (int round = 0; round < 600; round++) {
        double before = server->worked;
        server->now += TICK;
        fixture_exchange(server);
        commands += server->worked > before;
    }
    ck_assert(commands >= 10 && commands <= 14); // In ten seconds.
    server->now += 0.2;
    ck_assert_uint_ne(fixture_join(server, "busy", NULL)->id, 0);
    fixture_free(server);
}

START_TEST(costly_answers_of_the_api_put_off_only_that_rooms_requests) {
    server_fixture *server = fixture_create(60, 30);
    server->role = ROLE_INSTRUCTOR;
    test_client *busy = fixture_join(server, "busy", NULL),
                *quiet = fixture_join(server, "quiet", NULL);
    charge_mail charge = {"busy", 0.02};
    for (int i = 0; i < 30; i++) // Four seconds' worth, of which three are forgiven.
        mailbox_post(&server->room_box, MAIL_CHARGE, NULL, &charge, sizeof charge);
    post_reset(server, busy);
    post_reset(server, quiet);
    fixture_run(server, 0.9);
    ck_assert(busy->session.channel.parked && !quiet->session.channel.parked);
    fixture_run(server, 0.2);
    ck_assert_ptr_null(busy->session.channel.parked);
    fixture_free(server);
}

START_TEST(a_message_is_charged_for_its_receivers) {
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < 100; i++)
        fixture_join(server, "busy", NULL);
    fixture_count_work(server, 1e-9);
    static const uint8_t noise[10003] = {0xc5, 10000 >> 8, 10000 & 0xff};
    client_message message = {.kind = CLIENT_RELAY,
                              .relay = {.topic = "noise", .data = {noise, sizeof noise}}};
    for (int i = 0; i < 50; i++)
        fixture_post(server, server->clients[0], &message);
    fixture_exchange(server);
    ck_assert(server->clients[1]->relays > 0 && server->clients[1]->relays < 20);
    fixture_run(server, 0.2);
    ck_assert_uint_eq(server->clients[1]->relays, 50);
    fixture_free(server);
}

START_TEST(the_largest_burst_of_messages_that_a_client_may_send_waits_and_arrives_whole) {
    enum { MESSAGES = LIMIT_RELAY_BURST / 200 };
    server_fixture *server = fixture_create(60, 30);
    test_client *sender = fixture_join(server, "busy", NULL);
    test_client *reader = fixture_join(server, "busy", NULL);
    fixture_count_work(server, 0.00005);
    static const uint8_t noise[162] = {0xc4, sizeof noise - 2};
    client_message message = {.kind = CLIENT_RELAY,
                              .relay = {"noise", .data = {noise, sizeof noise}}};
    for (int i = 0; i < MESSAGES; i++)
        fixture_post(server, sender, &message);
    fixture_run(server, 3);
    ck_assert_str_eq(sender->error, "");
    ck_assert_uint_eq(reader->relays, MESSAGES);
    fixture_free(server);
}

START_TEST(a_flood_of_messages_is_written_with_the_states_and_a_trickle_at_once) {
    enum { USERS = 100 };
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < USERS; i++)
        fixture_join(server, "busy", NULL);
    fixture_run(server, 1.1);
    test_client *reader = server->clients[1];
    int prompt = 0;
    for (int i = 0; i < 100; i++) {
        reader->stalled = true;
        fixture_send(server, server->clients[0],
                     &(client_message){.kind = CLIENT_RELAY, .relay.topic = "chat"});
        prompt += outbox_is_due(&reader->session.outbox);
        ck_assert(prompt > 0);
        reader->stalled = false;
        fixture_exchange(server);
    }
    ck_assert_int_eq(prompt, LIMIT_PROMPT_WRITES / USERS);
    fixture_run(server, 2 * TICK);
    ck_assert_uint_eq(reader->relays, 100);
    fixture_free(server);
}

// ---- Welcomes

// The list that was kept from the last call, against a new one.
static void check_list(room *room) {
    proto_welcome welcome = welcome_describe(room);
    byte_buffer fresh = {0};
    const world *world = room->contents.world;
    for (object_slot slot = 1; slot <= world_object_count(world); slot++) {
        proto_item item = snapshot_item(world, room->contents.served, slot);
        if (item.now.id)
            plain_put_item(&fresh, &item);
    }
    ck_assert_uint_eq(welcome.encoded_objects.size, fresh.size);
    ck_assert_mem_eq(welcome.encoded_objects.bytes, fresh.bytes, fresh.size);
    buffer_free(&fresh);
    welcome_free(&welcome);
}

START_TEST(a_welcome_that_reuses_the_last_ones_objects_is_as_a_new_one) {
    server_fixture *server = fixture_create(60, 30);
    room *room = room_of(fixture_join(server, "hall", NULL));
    world *world = room->contents.world;
    for (object_id id = 1, count = world_object_count(world); id <= count; id++) {
        object_id mug = drop(room, 2);
        check_list(room);
        command_lock(world, id, true);
        check_list(room); // Within one tick.
        command_turn(world, id, 0.2);
        command_lock(world, id, false);
        fixture_run(server, TICK);
        check_list(room);
        command_remove(world, mug);
        command_remove(world, id);
        fixture_run(server, TICK);
        check_list(room);
    }
    command_reset(world, false);
    check_list(room);
    fixture_run(server, 2.1);
    ck_assert_ptr_null(room->welcomed.bytes.bytes);
    fixture_free(server);
}

// ---- Saving, sleeping and waking

START_TEST(rooms_that_save_slowly_take_turns_and_so_do_those_that_go_to_sleep) {
    enum { ROOMS = 40 };
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < ROOMS; i++)
        join_numbered(server, "busy", i);
    server->rooms.context.storage->durable = true;
    fixture_count_work(server, 0.003);
    for (int round = 0; round < 3 * ROOMS; round++) {
        run_round(server);
        int saved = 0;
        for (const room_entry *entry = server->rooms.rooms; entry < server->rooms.rooms + ROOMS;
             entry++) {
            saved += entry->saved_at == server->now;
            ck_assert(round < ROOMS || server->now - entry->saved_at < (ROOMS + 1) * TICK);
        }
        ck_assert(saved == 1 || saved == 2);
    }
    server->rooms.context.storage->durable = false;
    for (int i = 0; i < ROOMS; i++)
        session_end(&server->clients[i]->session, CLOSE_BY_CLIENT);
    for (size_t awake = ROOMS; awake > 0; awake--) {
        run_round(server);
        ck_assert_uint_eq(server->rooms.awake, awake - 1);
    }
    fixture_free(server);
}

START_TEST(however_many_rooms_save_slowly_a_crash_loses_under_a_second_of_each) {
    enum { ROOMS = 200 };
    server_fixture *server = fixture_create(60, 30);
    for (int i = 0; i < ROOMS; i++)
        join_numbered(server, "busy", i);
    server->rooms.context.storage->durable = true;
    fixture_count_work(server, 0.003);
    double started = server->now;
    for (int round = 0; round < 150; round++) {
        run_round(server);
        int saved = 0;
        for (const room_entry *entry = server->rooms.rooms; entry < server->rooms.rooms + ROOMS;
             entry++) {
            saved += entry->saved_at == server->now;
            ck_assert_double_lt(server->now - fmax(entry->saved_at, started), 0.8);
        }
        ck_assert_int_le(saved, ROOMS / 20);
    }
    server->rooms.context.storage->durable = false;
    fixture_free(server);
}

static void wait_for_test(void *gate) {
    completion_wait(*(completion **)gate);
}

static void let_worker_finish(server_fixture *server, completion *gate) {
    completion_signal(gate);
    worker_call(server->rooms.restorer, NULL, NULL);
    fixture_run(server, 0.1);
}

START_TEST(a_large_room_wakes_and_changes_its_scene_while_the_others_go_on) {
    server_fixture *server = fixture_create(60, 30);
    server->rooms.restorer = worker_start((worker_options){.name = "restorer"}, &(failure){""});
    server->role = ROLE_INSTRUCTOR;
    test_client *bystander = fixture_join(server, "quiet", NULL);
    test_client *builder = fixture_join(server, "large", NULL);
    for (object_id id = drop(room_of(builder), 100); id > (object_id)SCENE_MAX_OBJECTS; id--)
        command_lock(room_of(builder)->contents.world, id, true);
    uint32_t objects = world_object_count(room_of(builder)->contents.world);
    fixture_part(server, builder, CLOSE_BY_CLIENT);
    fixture_run(server, 1);
    ck_assert_uint_eq(server->rooms.awake, 1);

    completion gate;
    completion_init(&gate);
    worker_post(server->rooms.restorer, wait_for_test, (const void *)&(completion *){&gate},
                sizeof(completion *));
    test_client *visitor = fixture_join(server, "large", NULL);
    size_t states = bystander->states;
    fixture_run(server, 1);
    ck_assert(!visitor->id && bystander->states == states + 30);
    let_worker_finish(server, &gate);
    room *large = room_of(visitor);
    ck_assert_uint_eq(world_object_count(large->contents.world), objects);

    worker_post(server->rooms.restorer, wait_for_test, (const void *)&(completion *){&gate},
                sizeof(completion *));
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_WORKSHOP);
    fixture_run(server, TICK);
    uint64_t tick = world_tick(large->contents.world);
    post_reset(server, visitor);
    states = bystander->states;
    fixture_run(server, 1);
    ck_assert(world_tick(large->contents.world) == tick && bystander->states == states + 30);
    ck_assert_uint_eq(world_object_count(large->contents.world), objects);
    ck_assert_uint_eq(metrics_total(server->metrics, COUNTER_USERS), 2);
    let_worker_finish(server, &gate);
    ck_assert_ptr_eq(large->contents.served, room_of(bystander)->contents.served);
    ck_assert(visitor->tick > large->first_tick && !*visitor->error);
    ck_assert_uint_eq(large->contents.orphans.kept.count, 0); // The reset came after the change.
    worker_stop(server->rooms.restorer);
    fixture_free(server);
}

START_TEST(one_who_resumes_after_a_wait_for_the_worker_does_not_wait_for_admission) {
    server_fixture *server = fixture_create(60, 30);
    server->rooms.restorer = worker_start((worker_options){.name = "restorer"}, &(failure){""});
    for (int i = 0; i < ADMISSION_FEW_USERS; i++)
        fixture_join(server, "crowd", NULL);
    test_client *lost = fixture_join(server, "large", NULL);
    drop(room_of(lost), 100);
    fixture_part(server, lost, CLOSE_LOST);
    admission_sums sums = {0};
    admission_control admission = {&sums, 1, .cores = 1, .measured_at = server->now};
    server->rooms.context.admission = &admission;

    completion gate;
    completion_init(&gate);
    worker_post(server->rooms.restorer, wait_for_test, (const void *)&(completion *){&gate},
                sizeof(completion *));
    server->rooms.rests_until = server->now + 0.1;
    fixture_serve_as(server, SCENE_PUMP_ROOM, SCENE_WORKSHOP);
    test_client *back = fixture_join(server, "large", lost->secret);
    fixture_run(server, 0.2);
    ck_assert(!back->id && admission_judge(&admission) == ADMISSION_WAIT);
    let_worker_finish(server, &gate);
    ck_assert_uint_eq(back->id, lost->id);
    worker_stop(server->rooms.restorer);
    fixture_free(server);
}

START_TEST(under_overload_a_small_room_beside_a_crowd_keeps_its_states) {
    server_fixture *server = fixture_create(60, 30);
    test_client *bystander = fixture_join(server, "quiet", NULL);
    for (int i = 0; i < 20; i++)
        fixture_join(server, "crowd", NULL);
    server->rooms.context.shed = 1;
    fixture_run(server, 2);
    ck_assert_uint_ge(bystander->states, 59);
    ck_assert_uint_eq(server->clients[1]->states, 30);
    fixture_free(server);
}

TEST_CASE(fairness, heavy_rooms_share_evenly_what_a_light_one_leaves,
          only_the_loose_objects_of_rooms_over_their_budget_slow_down,
          a_late_tick_is_not_caught_up_past_the_budget,
          a_step_that_would_take_many_ticks_is_taken_in_parts,
          a_backlog_of_inputs_is_spread_over_ticks_and_delays_nobody_else_for_long,
          a_room_whose_inputs_cost_too_much_is_named_and_takes_no_more_users,
          a_storm_of_joins_takes_turns_with_ticks_and_with_other_rooms,
          a_flood_of_commands_holds_up_neither_its_senders_inputs_nor_anyone_else,
          a_room_whose_commands_each_outlast_a_tick_gets_few_of_them,
          costly_answers_of_the_api_put_off_only_that_rooms_requests,
          a_message_is_charged_for_its_receivers,
          the_largest_burst_of_messages_that_a_client_may_send_waits_and_arrives_whole,
          a_flood_of_messages_is_written_with_the_states_and_a_trickle_at_once,
          a_welcome_that_reuses_the_last_ones_objects_is_as_a_new_one,
          rooms_that_save_slowly_take_turns_and_so_do_those_that_go_to_sleep,
          however_many_rooms_save_slowly_a_crash_loses_under_a_second_of_each,
          a_large_room_wakes_and_changes_its_scene_while_the_others_go_on,
          one_who_resumes_after_a_wait_for_the_worker_does_not_wait_for_admission,
          under_overload_a_small_room_beside_a_crowd_keeps_its_states)
