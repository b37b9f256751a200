// One simulated user on one WebSocket: an actor makes its inputs, and a witness reads the answers.
#pragma once

#include <libwebsockets.h>

#include "clients/load/bot/bot.h"
#include "clients/load/bot/validator.h"
#include "clients/load/options.h"
#include "clients/load/websocket.h"
#include "proto/packed/packed.h"

typedef struct client client;

// What the clients of a run share. They all live on one thread.
typedef struct {
    const options *chosen;
    char address[64]; // The server's, as numbers.
    struct lws_context *context;
    plain_decoder *decoder;
    byte_buffer encoded; // One message, on its way into a frame.
    tally *counts;
    client *everyone; // As many as the options ask for, born or not. The run owns them.
    double polled_at;
} client_commons;

typedef enum {
    CLIENT_UNBORN,
    CLIENT_JOINING, // Until the first state.
    CLIENT_PLAYING,
    CLIENT_RESTING, // Sends no more inputs, and waits for the last ones to be answered.
    CLIENT_LEAVING,
    CLIENT_GONE,
} client_stage;

typedef struct {
    uint64_t inputs, states, bytes;
    uint64_t ticks; // Of the server, from the first state to the newest.
} client_traffic;

struct client {
    client_commons *commons;
    unsigned index;
    client_stage stage;
    struct lws *socket;
    websocket link;
    packed_receiver receiver;
    byte_buffer outgoing; // What waits for the socket to be writable.
    double frame_time;    // When the next input is due.
    client_traffic traffic;
    actor mind;
    witness eyes;
};

// The protocol list for the lws context.
extern const struct lws_protocols client_protocols[];

// Seconds, on a clock that never goes back.
double client_clock(void);

// Starts to join. `user` must not move until the lws context is destroyed; then call client_free.
void client_connect(client *user, client_commons *commons, unsigned index);
void client_free(client *user);

// Sends the inputs that are due, and gives up on a server that does not answer. Call it often.
void client_poll_all(client_commons *commons, double now);

// Closes cleanly. Nothing that happens afterwards counts as an error.
void client_leave(client *user);
