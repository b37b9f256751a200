// Checks all that one simulated user receives, and keeps from it the sight that they act on.
//
// It takes decoded messages and the time as arguments, so it serves any codec and needs no socket.
#pragma once

#include "clients/load/bot/object_tracker.h"

enum { WITNESS_WINDOW = 256 }; // The most inputs that may be unanswered.

typedef struct {
    double sent;      // When, in seconds.
    double simulated; // The sum of `dt` up to and including this input.
} witness_input;

typedef struct {
    tally *counts;
    uint32_t id; // 0 before the welcome.
    uint32_t tick_rate, send_rate;

    bool sighted; // A state has come, so `seen` and `tick` mean something.
    sight seen;
    uint64_t tick, event_tick;
    double feet[3]; // In world space.
    ledger book;

    // What this user last let go of, until it has shown itself thrown or not.
    const sight_object *let_go;
    vec3 let_go_at;
    uint64_t let_go_tick;

    uint32_t sent_seq;
    witness_input inputs[WITNESS_WINDOW]; // By seq, modulo the window.
    float bones[HAND_JOINTS];             // The lengths that this user's hands are sent with.
} witness;

// `counts` must outlive the witness.
void witness_start(witness *user, tally *counts);
void witness_end(witness *user);

// False while so many inputs are unanswered that more would flood the server.
bool witness_may_send(const witness *user);
void witness_sent(witness *user, const user_input *input, double now);

// How long the oldest unanswered input has waited; negative when there is none.
double witness_waiting(const witness *user, double now);

void witness_receive(witness *user, const server_message *message, double now);
