// Sessions and a room manager on the workshop, wired together in one thread with a clock that the
// test turns. A guest reads what its session would have written to the socket.
#pragma once

#include "server/room/room_manager.h"
#include "server/session/session.h"
#include "tests/support/scene_builder.h"

enum { FIXTURE_CLIENTS = 2 * LIMIT_ROOMS, FIXTURE_HISTORY = 64 };

typedef struct {
    session session;
    bool stalled; // Its socket takes nothing.
    bool skims;   // It decodes packed states only as far as `you`.
    bool pongs;   // It answers pings.

    packed_receiver receiver;
    uint32_t id;
    char secret[PROTO_MAX_NAME + 1];
    size_t bytes, states, relays, users_in_state, pings;
    uint64_t tick;
    char error[32];
    char
        history[FIXTURE_HISTORY + 1]; // Kinds of the first messages: welcome, state, join, leave...
} test_client;

typedef struct {
    double now;
    double work_step, worked;                                            // See fixture_count_work.
    codec speaks;                                                        // For those who join next,
    proto_role role;                                                     // and so is this.
    secret key;                                                          // Empty.
    void (*listen)(const test_client *reader, const proto_state *state); // May be NULL.
    void (*hear)(const test_client *reader, const server_message *message); // So may this.
    catalog scenes;
    atomic_size_t room_count;
    metrics *metrics;
    mailbox io_box, room_box;
    batcher to_io, to_rooms;
    session_context sessions;
    room_table rooms;
    test_client *clients[FIXTURE_CLIENTS];
    size_t client_count;
    byte_buffer batch, bytes;
} server_fixture;

server_fixture *fixture_create(unsigned tick_rate, unsigned send_rate);
server_fixture *fixture_create_on(const char *scene_path, unsigned tick_rate, unsigned send_rate);
void fixture_free(server_fixture *server);

// From now on each reading of the rooms' work clock moves it on by so many seconds, which makes
// that the cost of an input, a request, a save or a piece of a step. At first work takes no time.
void fixture_count_work(server_fixture *server, double seconds);

// With all that is in it.
void fixture_remove_folder(const char *path);

// A catalog of one scene. Frees the scene builder.
catalog fixture_catalog(scene_builder builder);

// Serves a built-in scene under this name, in place of any that has it.
void fixture_serve_as(server_fixture *server, const char *path, const char *name);

test_client *fixture_connect(server_fixture *server, const char *room_name);

// Connects, says hello and exchanges mail. `resume` may be NULL.
test_client *fixture_join(server_fixture *server, const char *room_name, const char *resume);
void fixture_send(server_fixture *server, test_client *from, const client_message *message);
void fixture_post(server_fixture *server, test_client *from,
                  const client_message *message); // With no exchange.
void fixture_part(server_fixture *server, test_client *who, close_reason how);

// Carries mail both ways, and lets every guest that is not stalled read.
void fixture_exchange(server_fixture *server);

// The first part of that: the rooms read their mail.
void fixture_mail_rooms(server_fixture *server);

// A guest reads whole frames.
void fixture_read(server_fixture *server, test_client *reader, const uint8_t *bytes, size_t size);

// Lets time pass in ticks.
void fixture_run(server_fixture *server, double seconds);
