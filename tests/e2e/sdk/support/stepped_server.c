// The server's sessions and rooms with no sockets and no clock, for stepped-server.mjs to drive.
//
//     stepped-server SEND_RATE [SCENE...]
//
// Descriptor 3 carries packets both ways. Each is a `packet_header` and then its bytes.

#include <check.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/server/recording_fixture.h"

enum { PIPE = 3, TICK_RATE = 60 };

typedef enum {
    // From the test.
    PACKET_OPEN_PLAIN, // Has the room's name. Connections are numbered as they open, from 0.
    PACKET_OPEN_PACKED,
    PACKET_MESSAGE,
    PACKET_PONG,
    PACKET_CLOSE,
    PACKET_LOST,
    PACKET_TICK, // In place of a connection, it has how many ticks to run together.
    // To the test.
    PACKET_FRAMES, // What the server would write to a connection's socket.
    PACKET_TICKED, // Follows a tick's frames.
    PACKET_READY,  // Comes first, with the path of a folder: the recordings and the scenes' files.
} packet_kind;

typedef struct {
    uint32_t kind, connection, size;
} packet_header;

static char **arguments;

static void write_packet(FILE *out, packet_header header, const void *bytes) {
    fwrite(&header, sizeof header, 1, out);
    fwrite(bytes, 1, header.size, out);
}

static void write_file(const char *folder, const scene *scene, const char *name, const void *bytes,
                       size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s", folder, scene->description.name, name);
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void serve_scenes(server_fixture *server, char **paths, const char *folder) {
    if (*paths)
        catalog_free(&server->scenes);
    for (; *paths; paths++) {
        failure error = {""};
        scene *scene = scene_load(*paths, &error);
        ck_assert_msg(scene && catalog_add(&server->scenes, scene, &error), "%s", error.message);
    }
    for (const served_scene *served = server->scenes.versions; served; served = served->next) {
        const scene *scene = served->scene;
        const char *document = served->document;
        write_file(folder, scene, "scene.json", document, strlen(document));
        write_file(folder, scene, "baked.bin", served->parts.first.bytes, served->parts.first.size);
        const served_part *parts = served->parts.others.items;
        for (size_t i = 0; i < served->parts.others.count; i++) {
            byte_buffer bytes = {0};
            served_part_unpack(&parts[i], &bytes);
            write_file(folder, scene, parts[i].name, bytes.bytes, bytes.size);
            buffer_free(&bytes);
        }
    }
}

static void tick(recording_fixture *fixture, unsigned together, FILE *out) {
    static unsigned ticks;
    server_fixture *server = fixture->server;
    server->rooms.context.ticks_due = together;
    fixture_exchange(server);
    server->now += (together - 1.0) / TICK_RATE;
    recording_fixture_run(fixture, 1.0 / TICK_RATE);
    bool watching = (ticks += together) % TICK_RATE == 0;
    for (uint32_t i = 0; i < server->client_count; i++) {
        session *client = &server->clients[i]->session;
        if (watching)
            session_watch(client, server->now);
        while (!outbox_empty(&client->outbox)) {
            buffer_clear(&server->bytes);
            size_t start = session_take_output(client, &server->bytes);
            packet_header header = {PACKET_FRAMES, i, (uint32_t)(server->bytes.size - start)};
            write_packet(out, header, server->bytes.bytes + start);
        }
    }
    write_packet(out, (packet_header){PACKET_TICKED, 0, 0}, "");
    fflush(out);
}

static void receive(server_fixture *server, packet_header header, const char *bytes) {
    if (header.kind == PACKET_OPEN_PLAIN || header.kind == PACKET_OPEN_PACKED) {
        server->speaks = header.kind == PACKET_OPEN_PLAIN ? CODEC_PLAIN : CODEC_PACKED;
        fixture_connect(server, bytes)->stalled = true; // Its frames are for the test to read.
        return;
    }
    session *client = &server->clients[header.connection]->session;
    if (header.kind == PACKET_MESSAGE)
        session_receive(client, (ws_piece){bytes, header.size, .last = true}, server->now);
    else if (header.kind == PACKET_PONG)
        session_heard(client, server->now);
    else
        session_end(client, header.kind == PACKET_CLOSE ? CLOSE_BY_CLIENT : CLOSE_LOST);
}

START_TEST(serve) {
    // Check would pass these on to the whole process group, which has the test runner in it.
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    recording_fixture *fixture =
        recording_fixture_create(TICK_RATE, (unsigned)strtoul(arguments[1], NULL, 10), 0);
    serve_scenes(fixture->server, arguments + 2, fixture->folder);
    FILE *in = fdopen(PIPE, "r"), *out = fdopen(dup(PIPE), "w");
    ck_assert(in && out);
    write_packet(out, (packet_header){PACKET_READY, 0, (uint32_t)strlen(fixture->folder)},
                 fixture->folder);
    fflush(out);
    static char bytes[2 * PROTO_MAX_MESSAGE];
    for (packet_header header; fread(&header, sizeof header, 1, in);) {
        if (header.size >= sizeof bytes || fread(bytes, 1, header.size, in) != header.size)
            ck_abort_msg("a packet is too long, or cut short");
        bytes[header.size] = '\0';
        if (header.kind == PACKET_TICK)
            tick(fixture, header.connection, out);
        else
            receive(fixture->server, header, bytes);
    }
    fclose(in);
    fclose(out);
    recording_fixture_free(fixture);
}

// The fixtures assert with Check, so this runs as a test. Standard output says why it failed.
int main(int count, char **given) {
    if (count < 2)
        return EXIT_FAILURE;
    arguments = given;
    TCase *only = tcase_create("serve");
    tcase_add_test(only, serve);
    Suite *suite = suite_create("stepped-server");
    suite_add_tcase(suite, only);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run(runner, "stepped-server", "serve", CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed;
}
