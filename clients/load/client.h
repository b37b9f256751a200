// One simulated user on one WebSocket: a bot makes its inputs, and a validator reads the answers.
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
    const load_options *options;
    char address[64]; // The server's, as numbers.
    struct lws_context *context;
    plain_decoder *decoder;
    byte_buffer encoded; // One message, on its way into a frame.
    load_stats *stats;
    client *clients; // As many as the options ask for, started or not. The run owns them.
    double next_poll;
} client_shared;

typedef enum {
    CLIENT_NOT_STARTED,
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
    client_shared *shared;
    unsigned index;
    client_stage stage;
    struct lws *socket;
    websocket websocket;
    packed_receiver receiver;
    byte_buffer outgoing; // What waits for the socket to be writable.
    double frame_time;    // When the next input is due.
    client_traffic traffic;
    bot bot;
    validator validator;
};

// The protocol list for the lws context.
extern const struct lws_protocols client_protocols[];

// Seconds, on a clock that never goes back.
double client_clock(void);

// Starts to join. `client` must not move until the lws context is destroyed; then call client_free.
void client_connect(client *client, client_shared *shared, unsigned index);
void client_free(client *client);

// Sends the inputs that are due, and gives up on a server that does not answer. Call it often.
void client_poll_all(client_shared *shared, double now);

// Closes cleanly. Nothing that happens afterwards counts as an error.
void client_leave(client *client);
