// One room of holdfast-load's users, with no network and no clock: the CPU time of what its thread
// does, and how often everyone hears of everyone through the real encoder and decoder.
// Usage: server-room SCENE USERS SETTLE_SECONDS SECONDS. It prints JSON.
#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/load/bot/bot.h"
#include "clients/load/bot/validator.h"
#include "server/runtime/clock.h"
#include "server/runtime/memory.h"
#include "tests/server/server_fixture.h"

enum { TICK_RATE = 60, SEND_RATE = 30 };
enum { ROUND_TICKS = TICK_RATE / SEND_RATE }; // As the server runs a crowd: runtime/tick_clock.h.

typedef struct {
    bot bot;
    validator validator;
    uint32_t heard[LIMIT_ROOM_USERS + 1]; // The tick of the last news of each id.
} simulated_user;

static server_fixture *server;
static simulated_user *users; // By id, from 1.
static load_stats stats;
static uint64_t longest_silence; // Ticks.

static void note_silence(const simulated_user *user, user_id other, uint64_t tick) {
    if (stats.timing && tick - user->heard[other] > longest_silence)
        longest_silence = tick - user->heard[other];
}

static void hear(const test_client *reader, const server_message *message) {
    simulated_user *user = &users[reader->id];
    validator_receive(&user->validator, message, server->now);
    for (size_t i = 0; message->kind == SERVER_STATE && i < message->state.user_count; i++) {
        note_silence(user, message->state.users[i].id, message->state.tick);
        user->heard[message->state.users[i].id] = (uint32_t)message->state.tick;
    }
}

static void send_input(test_client *client) {
    simulated_user *user = &users[client->id];
    client_message message = {.kind = CLIENT_INPUT, .has_ack = true, .ack = client->tick};
    bot_step(&user->bot, user->validator.has_state ? &user->validator.view : NULL, 1.0F / TICK_RATE,
             &message.input);
    validator_sent(&user->validator, &message.input, server->now);
    fixture_post(server, client, &message);
}

// Both return the CPU time of the room's thread.

static double join(void) {
    test_client *client = fixture_connect(server, "hall");
    bot_start(&users[server->client_count].bot, server->client_count);
    users[server->client_count].validator.stats = &stats;
    fixture_post(server, client, &(client_message){.kind = CLIENT_HELLO});
    double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    fixture_mail_rooms(server);
    double spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    fixture_exchange(server);
    return spent;
}

static double play(int seconds) {
    double spent = 0;
    for (int round = 0; round < seconds * SEND_RATE; round++) {
        for (size_t i = 0; i < server->client_count; i++)
            for (int tick = 0; tick < ROUND_TICKS; tick++)
                send_input(server->clients[i]);
        server->now += 1.0 / SEND_RATE;
        server->rooms.context.ticks_due = ROUND_TICKS;
        double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        fixture_mail_rooms(server);
        room_manager_tick(&server->rooms, server->now);
        batcher_flush(&server->to_io);
        spent += clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
        fixture_exchange(server);
    }
    return spent;
}

static int user_count, settling, seconds;
static const char *scene_path;

// The fixture checks itself with Check, which needs a test to be running.
START_TEST(measure) {
    server = fixture_create_on(scene_path, TICK_RATE, SEND_RATE);
    server->speaks = CODEC_PACKED;
    server->hear = hear;
    users = memory_zeroed((size_t)user_count + 1, sizeof *users);
    double joining = 0;
    for (int i = 0; i < user_count; i++)
        joining += join();
    double first = play(1);
    play(settling - 1);
    for (int i = 0; i < user_count; i++)
        server->clients[i]->bytes = server->clients[i]->states = 0;
    stats.timing = true;
    double spent = play(seconds);

    size_t most_bytes = 0;
    size_t least_states = SIZE_MAX;
    for (int i = 0; i < user_count; i++) {
        const test_client *client = server->clients[i];
        most_bytes = client->bytes > most_bytes ? client->bytes : most_bytes;
        least_states = client->states < least_states ? client->states : least_states;
        for (user_id other = 1; other <= (user_id)user_count; other++)
            if (other != client->id)
                note_silence(&users[client->id], other, client->tick);
    }
    printf("{\"busy\": %g, \"first_second\": %g, \"join\": %g, \"silence\": %g, \"states\": %g, "
           "\"bytes\": %g, \"contact\": %g, \"errors\": %llu}\n",
           spent / seconds, first, joining / user_count, (double)longest_silence / TICK_RATE,
           (double)least_states / seconds, (double)most_bytes / seconds,
           (double)stats.hands_in_contact / (double)stats.hands, (unsigned long long)stats.errors);
}

int main(int argc, char **argv) {
    if (argc != 5 || (user_count = atoi(argv[2])) < 1 || user_count > LIMIT_ROOM_USERS ||
        (settling = atoi(argv[3])) < 1 || (seconds = atoi(argv[4])) < 1) {
        fputs("Usage: server-room SCENE USERS SETTLE_SECONDS SECONDS\n", stderr);
        return EXIT_FAILURE;
    }
    scene_path = argv[1];
    TCase *only = tcase_create("room");
    tcase_add_test(only, measure);
    Suite *suite = suite_create("server-room");
    suite_add_tcase(suite, only);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_SILENT);
    if (srunner_ntests_failed(runner) > 0)
        srunner_print(runner, CK_NORMAL);
    return srunner_ntests_failed(runner) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
