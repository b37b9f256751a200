#include "tests/server/server_fixture.h"

#include <check.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"
#include "server/storage/memory_storage.h"
#include "tests/support/encode_client.h"

static double read_work_clock(void *context) {
    server_fixture *server = context;
    return server->worked += server->work_step;
}

void fixture_count_work(server_fixture *server, double seconds) {
    server->work_step = seconds;
    server->rooms.context.clock = (work_clock){seconds > 0 ? read_work_clock : NULL, server};
}

server_fixture *fixture_create(unsigned tick_rate, unsigned send_rate) {
    return fixture_create_on(NULL, tick_rate, send_rate);
}

server_fixture *fixture_create_on(const char *scene_path, unsigned tick_rate, unsigned send_rate) {
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr)); // Thousands of joins are logged.
    server_fixture *server = memory_zeroed(1, sizeof *server);
    failure error = {""};
    scene *loaded = scene_load(scene_path, &error);
    ck_assert_msg(loaded && catalog_add(&server->scenes, loaded, &error), "%s", error.message);
    server->now = 1000;
    mailbox_init(&server->io_box);
    mailbox_init(&server->room_box);
    server->to_io = batcher_create(&server->io_box, 1);
    server->to_rooms = batcher_create(&server->room_box, 1);
    server->metrics = aligned_alloc(_Alignof(metrics), sizeof(metrics));
    memset(server->metrics, 0, sizeof(metrics));
    server->sessions = (session_context){.send_rate = send_rate,
                                         .to_rooms = &server->to_rooms,
                                         .decoder = plain_decoder_create(),
                                         .client_rate = 1000,
                                         .key = &server->key,
                                         .metrics = server->metrics};
    storage *storage = memory_storage_open(
        (storage_options){&server->scenes, server->metrics, .max_rooms = LIMIT_ROOMS}, &error);
    ck_assert_msg(storage, "%s", error.message);
    server->rooms.context = (room_context){.tick_rate = tick_rate,
                                           .send_rate = send_rate,
                                           .most_users = LIMIT_ROOM_USERS,
                                           .to_io = &server->to_io,
                                           .storage = storage,
                                           .counters = server->metrics->rooms,
                                           .metrics = server->metrics,
                                           .load = {1, 1, 1}};
    server->rooms.most_rooms = LIMIT_ROOMS;
    server->rooms.scenes = &server->scenes;
    server->rooms.mailbox = &server->room_box;
    server->rooms.open_rooms = &server->room_count;
    return server;
}

void fixture_free(server_fixture *server) {
    server->rooms.context.admission = NULL;
    fixture_count_work(server, 0);
    server->now += 10; // Whatever requests still wait then have time.
    for (size_t i = 0; i < server->client_count; i++)
        session_end(&server->clients[i]->session, CLOSE_BY_CLIENT);
    fixture_exchange(server);
    for (size_t i = 0; i < server->client_count; i++) {
        ck_assert(!server->clients[i]->session.room_has_channel);
        session_free(&server->clients[i]->session);
        packed_receiver_free(&server->clients[i]->receiver);
        free(server->clients[i]);
    }
    room_manager_close(&server->rooms, server->now);
    storage *storage = server->rooms.context.storage;
    ck_assert(storage->close(storage, &(failure){""}));
    free(server->metrics);
    plain_decoder_free(server->sessions.decoder);
    batcher_free(&server->to_io);
    batcher_free(&server->to_rooms);
    mailbox_free(&server->io_box);
    mailbox_free(&server->room_box);
    buffer_free(&server->batch);
    buffer_free(&server->bytes);
    catalog_free(&server->scenes);
    free(server);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void fixture_remove_folder(const char *path) {
    nftw(path, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

catalog fixture_catalog(scene_builder builder) {
    scene *baked = builder_bake(&builder);
    builder_free(&builder);
    for (size_t i = 0; i < baked->description.object_count; i++)
        baked->description.objects[i].placement.url = "";
    catalog scenes = {0};
    failure error = {""};
    ck_assert_msg(catalog_add(&scenes, baked, &error), "%s", error.message);
    return scenes;
}

void fixture_serve_as(server_fixture *server, const char *path, const char *name) {
    failure error = {""};
    scene *scene = scene_load(path, &error);
    ck_assert_msg(scene, "%s", error.message);
    free(scene->description.name);
    scene->description.name = strdup(name);
    ck_assert_msg(catalog_add(&server->scenes, scene, &error), "%s", error.message);
}

static void note(test_client *reader, const server_message *message) {
    const char *word =
        message->kind == SERVER_EVENT ? message->event.kind : names_of_server_kinds[message->kind];
    size_t length = strlen(reader->history);
    if (length < FIXTURE_HISTORY)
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
static size_t read_frame(server_fixture *server, test_client *reader, const uint8_t *frame) {
    size_t extra = frame[1] == 127 ? 8 : frame[1] == 126 ? 2 : 0;
    size_t size = extra ? 0 : frame[1];
    for (size_t i = 0; i < extra; i++)
        size = size << 8 | frame[2 + i];
    if ((extra == 2 && size < 126) || (extra == 8 && size <= UINT16_MAX))
        ck_abort_msg("browsers refuse a length that is not in its shortest form");
    reader->pings += frame[0] == 0x89;
    if (frame[0] == 0x89 && reader->pongs) {
        uint8_t pong[2 + WS_MASK_BYTES + WS_MAX_CONTROL] = {0x8a, (uint8_t)(WS_MASKED | size)};
        memcpy(pong + 2 + WS_MASK_BYTES, frame + 2, size);
        session_read(&reader->session, pong, 2 + WS_MASK_BYTES + size, server->now);
    }
    if (frame[0] == 0x82) {
        server_message message;
        const plain_fault *fault = (reader->skims ? packed_skim_server : packed_decode_server)(
            &reader->receiver, server->sessions.decoder, frame + 2 + extra, size, &message);
        if (fault)
            ck_abort_msg("%s", fault->message);
        note(reader, &message);
        reader->bytes += 2 + extra + size;
        if (server->listen && message.kind == SERVER_STATE)
            server->listen(reader, &message.state);
        if (server->hear)
            server->hear(reader, &message);
    }
    return 2 + extra + size;
}

void fixture_read(server_fixture *server, test_client *reader, const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size;)
        at += read_frame(server, reader, bytes + at);
}

void fixture_mail_rooms(server_fixture *server) {
    batcher_flush(&server->to_rooms);
    do { // The memory storage opens a room at once, and says so by mail.
        room_manager_serve(&server->rooms, server->now, INFINITY);
        mailbox_take(&server->room_box, &server->batch);
        for (const mail *mail = NULL; (mail = mailbox_next(&server->batch, mail));)
            room_manager_deliver(&server->rooms, mail, server->now);
    } while (server->batch.size && !server->rooms.context.storage->durable);
    room_manager_serve(&server->rooms, server->now, INFINITY);
}

void fixture_exchange(server_fixture *server) {
    fixture_mail_rooms(server);
    batcher_flush(&server->to_io);
    mailbox_take(&server->io_box, &server->batch);
    for (const mail *mail = NULL; (mail = mailbox_next(&server->batch, mail));)
        session_deliver(&((test_client *)mail->channel->owner)->session, mail);

    for (size_t i = 0; i < server->client_count; i++) {
        test_client *reader = server->clients[i];
        while (!reader->stalled && !outbox_empty(&reader->session.outbox)) {
            buffer_clear(&server->bytes);
            size_t at = session_take_output(&reader->session, &server->bytes);
            fixture_read(server, reader, server->bytes.bytes + at, server->bytes.size - at);
        }
    }
}

void fixture_post(server_fixture *server, test_client *from, const client_message *message) {
    buffer_clear(&server->bytes);
    (from->session.channel.packed ? encode_client_packed : encode_client_plain)(&server->bytes,
                                                                                message);
    ws_piece piece = {server->bytes.bytes, server->bytes.size, .last = true};
    session_receive(&from->session, piece, server->now);
}

void fixture_send(server_fixture *server, test_client *from, const client_message *message) {
    fixture_post(server, from, message);
    fixture_exchange(server);
}

test_client *fixture_connect(server_fixture *server, const char *room_name) {
    ck_assert_uint_lt(server->client_count, FIXTURE_CLIENTS);
    test_client *joiner = server->clients[server->client_count++] =
        memory_zeroed(1, sizeof *joiner);
    session_open(&joiner->session, &server->sessions, room_name, server->speaks, (address){0},
                 joiner, server->now);
    return joiner;
}

test_client *fixture_join(server_fixture *server, const char *room_name, const char *resume) {
    test_client *joiner = fixture_connect(server, room_name);
    fixture_send(
        server, joiner,
        &(client_message){.kind = CLIENT_HELLO, .hello = {.resume = resume, .role = server->role}});
    return joiner;
}

void fixture_part(server_fixture *server, test_client *who, close_reason how) {
    session_end(&who->session, how);
    fixture_exchange(server);
}

void fixture_run(server_fixture *server, double seconds) {
    double rate = server->rooms.context.tick_rate;
    for (long ticks = lround(seconds * rate); ticks > 0; ticks--) {
        server->now += 1 / rate;
        room_manager_tick(&server->rooms, server->now);
        fixture_exchange(server);
    }
}
