// Sessions and a lobby on the workshop, wired together in one thread with a clock that the test
// turns. A guest reads what its session would have written to the socket.
#pragma once

#include "server/room/room_manager.h"
#include "server/session/session.h"
#include "tests/support/scene_builder.h"

enum { BENCH_GUESTS = 2 * LIMIT_ROOMS, BENCH_HISTORY = 64 };

typedef struct {
    session session;
    bool stalled; // Its socket takes nothing.

    packed_receiver receiver;
    uint32_t id;
    char secret[PROTO_MAX_NAME + 1];
    size_t bytes, states, relays, users_in_state, pings;
    uint64_t tick;
    char error[32];
    char history[BENCH_HISTORY + 1]; // Kinds of the first messages: welcome, state, join, leave...
} guest;

typedef struct {
    double now;
    codec speaks;                                                  // For those who join next,
    proto_role role;                                               // and so is this.
    secret key;                                                    // Empty.
    void (*listen)(const guest *reader, const proto_state *state); // May be NULL.
    catalog scenes;
    atomic_size_t room_count;
    metrics *counts;
    mailbox io_box, room_box;
    courier to_io, to_rooms;
    session_context sessions;
    lobby rooms;
    guest *guests[BENCH_GUESTS];
    size_t guest_count;
    byte_buffer batch, bytes;
} bench;

bench *bench_create(unsigned tick_rate, unsigned send_rate);
void bench_free(bench *server);

// With all that is in it.
void bench_remove_folder(const char *path);

// A catalog of one scene. Frees the sketch.
catalog bench_catalog(sketch plan);

guest *bench_connect(bench *server, const char *room_name);

// Connects, says hello and exchanges mail. `resume` may be NULL.
guest *bench_join(bench *server, const char *room_name, const char *resume);
void bench_send(bench *server, guest *from, const client_message *message);
void bench_post(bench *server, guest *from, const client_message *message); // With no exchange.
void bench_part(bench *server, guest *who, parting how);

// Carries mail both ways, and lets every guest that is not stalled read.
void bench_exchange(bench *server);

// Lets time pass in ticks.
void bench_run(bench *server, double seconds);
