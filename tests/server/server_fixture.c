#include "tests/server/server_fixture.h"

#include <check.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

bench *bench_create(unsigned tick_rate, unsigned send_rate) {
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr)); // Thousands of joins are logged.
    bench *server = memory_zeroed(1, sizeof *server);
    failure error = {""};
    scene *workshop = scene_load(NULL, &error);
    ck_assert_msg(workshop && catalog_add(&server->scenes, workshop, &error), "%s", error.message);
    server->now = 1000;
    mailbox_init(&server->io_box);
    mailbox_init(&server->room_box);
    server->to_io = courier_create(&server->io_box, 1);
    server->to_rooms = courier_create(&server->room_box, 1);
    server->counts = aligned_alloc(_Alignof(metrics), sizeof(metrics));
    memset(server->counts, 0, sizeof(metrics));
    server->sessions = (session_context){.send_rate = send_rate,
                                         .to_rooms = &server->to_rooms,
                                         .decoder = plain_decoder_create(),
                                         .client_rate = 1000,
                                         .key = &server->key,
                                         .counts = server->counts};
    server->rooms.context = (room_context){.tick_rate = tick_rate,
                                           .send_rate = send_rate,
                                           .most_users = LIMIT_ROOM_USERS,
                                           .to_io = &server->to_io,
                                           .own = server->counts->rooms};
    server->rooms.most_rooms = LIMIT_ROOMS;
    server->rooms.scenes = &server->scenes;
    server->rooms.server_rooms = &server->room_count;
    return server;
}

void bench_free(bench *server) {
    for (size_t i = 0; i < server->guest_count; i++)
        session_part(&server->guests[i]->session, PARTING_CLOSED);
    bench_exchange(server);
    for (size_t i = 0; i < server->guest_count; i++) {
        ck_assert(!server->guests[i]->session.in_mail);
        session_free(&server->guests[i]->session);
        packed_receiver_free(&server->guests[i]->receiver);
        free(server->guests[i]);
    }
    lobby_close(&server->rooms, server->now);
    free(server->counts);
    plain_decoder_free(server->sessions.decoder);
    courier_free(&server->to_io);
    courier_free(&server->to_rooms);
    mailbox_destroy(&server->io_box);
    mailbox_destroy(&server->room_box);
    buffer_free(&server->batch);
    buffer_free(&server->bytes);
    catalog_free(&server->scenes);
    free(server);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void bench_remove_folder(const char *path) {
    nftw(path, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

catalog bench_catalog(sketch plan) {
    scene *baked = sketch_bake(&plan);
    sketch_free(&plan);
    for (size_t i = 0; i < baked->description.object_count; i++)
        baked->description.objects[i].place.url = "";
    catalog scenes = {0};
    failure error = {""};
    ck_assert_msg(catalog_add(&scenes, baked, &error), "%s", error.message);
    return scenes;
}

static void note(guest *reader, const server_message *message) {
    const char *word =
        message->kind == SERVER_EVENT ? message->event.kind : names_of_server_kinds[message->kind];
    size_t length = strlen(reader->history);
    if (length < BENCH_HISTORY)
        reader->history[length] = word[0];

    if (message->kind == SERVER_WELCOME) {
        reader->id = message->welcome.id;
        snprintf(reader->secret, sizeof reader->secret, "%s", message->welcome.resume);
    } else if (message->kind == SERVER_STATE) {
        reader->states++;
        reader->tick = message->state.tick;
        reader->users_in_state = message->state.user_count;
    } else if (message->kind == SERVER_ERROR) {
        snprintf(reader->error, sizeof reader->error, "%s", message->error.code);
    } else if (message->kind == SERVER_RESULT && message->result.code) {
        snprintf(reader->error, sizeof reader->error, "%s", message->result.code);
    }
    reader->relays += message->kind == SERVER_RELAY;
}

// Returns the size of the WebSocket frame at `frame`.
static size_t read_frame(bench *server, guest *reader, const uint8_t *frame) {
    size_t extra = frame[1] == 127 ? 8 : frame[1] == 126 ? 2 : 0;
    size_t size = extra ? 0 : frame[1];
    for (size_t i = 0; i < extra; i++)
        size = size << 8 | frame[2 + i];
    if ((extra == 2 && size < 126) || (extra == 8 && size <= UINT16_MAX))
        ck_abort_msg("browsers refuse a length that is not in its shortest form");
    reader->pings += frame[0] == 0x89;
    if (frame[0] == 0x82) {
        server_message message;
        const plain_fault *fault = packed_decode_server(&reader->receiver, server->sessions.decoder,
                                                        frame + 2 + extra, size, &message);
        if (fault)
            ck_abort_msg("%s", fault->message);
        note(reader, &message);
        reader->bytes += 2 + extra + size;
        if (server->listen && message.kind == SERVER_STATE)
            server->listen(reader, &message.state);
    }
    return 2 + extra + size;
}

void bench_exchange(bench *server) {
    courier_flush(&server->to_rooms);
    mailbox_take(&server->room_box, &server->batch);
    for (const mail *letter = NULL; (letter = mailbox_next(&server->batch, letter));)
        lobby_deliver(&server->rooms, letter, server->now);

    courier_flush(&server->to_io);
    mailbox_take(&server->io_box, &server->batch);
    for (const mail *letter = NULL; (letter = mailbox_next(&server->batch, letter));)
        session_deliver(&((guest *)letter->channel->owner)->session, letter);

    for (size_t i = 0; i < server->guest_count; i++) {
        guest *reader = server->guests[i];
        while (!reader->stalled && !outbox_empty(&reader->session.outbox)) {
            buffer_clear(&server->bytes);
            for (size_t at = session_take_output(&reader->session, &server->bytes);
                 at < server->bytes.size;)
                at += read_frame(server, reader, server->bytes.bytes + at);
        }
    }
}

void bench_post(bench *server, guest *from, const client_message *message) {
    buffer_clear(&server->bytes);
    (from->session.channel.packed ? packed_encode_client : plain_encode_client)(&server->bytes,
                                                                                message);
    message_piece piece = {server->bytes.bytes, server->bytes.size, .last = true};
    session_receive(&from->session, piece, server->now);
}

void bench_send(bench *server, guest *from, const client_message *message) {
    bench_post(server, from, message);
    bench_exchange(server);
}

guest *bench_connect(bench *server, const char *room_name) {
    ck_assert_uint_lt(server->guest_count, BENCH_GUESTS);
    guest *joiner = server->guests[server->guest_count++] = memory_zeroed(1, sizeof *joiner);
    session_open(&joiner->session, &server->sessions, room_name, server->speaks, (address){0},
                 joiner, server->now);
    return joiner;
}

guest *bench_join(bench *server, const char *room_name, const char *resume) {
    guest *joiner = bench_connect(server, room_name);
    bench_send(
        server, joiner,
        &(client_message){.kind = CLIENT_HELLO, .hello = {.resume = resume, .role = server->role}});
    return joiner;
}

void bench_part(bench *server, guest *who, parting how) {
    session_part(&who->session, how);
    bench_exchange(server);
}

void bench_run(bench *server, double seconds) {
    double rate = server->rooms.context.tick_rate;
    for (long ticks = lround(seconds * rate); ticks > 0; ticks--) {
        server->now += 1 / rate;
        lobby_tick(&server->rooms, server->now);
        bench_exchange(server);
    }
}
