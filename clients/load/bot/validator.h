// Checks all that one simulated user receives, and keeps from it the view that they act on.
//
// It takes decoded messages and the time as arguments, so it serves any codec and needs no socket.
#pragma once

#include "clients/load/bot/object_tracker.h"

enum { VALIDATOR_WINDOW = 256 }; // The most inputs that may be unanswered.

typedef struct {
    double sent;      // When, in seconds.
    double simulated; // The sum of `dt` up to and including this input.
} validator_input;

// Set `stats`, which must outlive it, and zero the rest. Close its `tracker` at the end.
typedef struct validator {
    load_stats *stats;
    // If not NULL, states are only skimmed: this user reads their own rig and feet, learns from
    // events what they hold, and sees the objects as this other user of the room does.
    const struct validator *guide;
    user_id id; // 0 before the welcome.
    uint32_t tick_rate, send_rate;

    bool has_state; // A state has come, so `view` and `tick` mean something.
    bot_view view;
    uint64_t tick, event_tick;
    double feet[3]; // In world space.
    object_id ground;
    vec3 feet_on_ground; // In that object's frame.
    object_tracker tracker;

    // What this user last let go of, until it has shown itself thrown or not.
    const known_object *let_go;
    vec3 let_go_at;
    uint64_t let_go_tick;

    uint32_t sent_seq;
    validator_input inputs[VALIDATOR_WINDOW]; // By seq, modulo the window.
    float bones[HAND_JOINTS];                 // The lengths that this user's hands are sent with.
} validator;

// False while so many inputs are unanswered that more would flood the server.
bool validator_may_send(const validator *validator);
void validator_sent(validator *validator, const user_input *input, double now);

// How long the oldest unanswered input has waited; negative when there is none.
double validator_waiting(const validator *validator, double now);

void validator_receive(validator *validator, const server_message *message, double now);
