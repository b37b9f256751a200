#include "clients/load/client.h"

#include <math.h>
#include <stdio.h>
#include <uv.h>

#define FRAME (1.0 / 60)
#define MOST_CATCH_UP 0.5 // Seconds of missed frames.
#define LEAST_POLL_GAP 0.001
#define RECEIVE_BUFFER 131072

double client_clock(void) {
    return (double)uv_hrtime() * 1e-9;
}

// Returns the buffer that frames are appended to, and has it sent as soon as it can be.
static byte_buffer *outbox(client *client) {
    if (client->outgoing.size == 0) {
        buffer_extend(&client->outgoing, LWS_PRE);
        lws_callback_on_writable(client->socket);
    }
    return &client->outgoing;
}

void client_leave(client *client) {
    static const uint8_t NORMAL_CLOSURE[] = {1000 >> 8, 1000 & 0xff};
    if (client->stage >= CLIENT_LEAVING)
        return;
    client->stage = client->socket && client->websocket.open ? CLIENT_LEAVING : CLIENT_GONE;
    if (client->stage == CLIENT_LEAVING)
        websocket_send(&client->websocket, outbox(client), WS_CLOSE, NORMAL_CLOSURE,
                       sizeof NORMAL_CLOSURE);
}

static void give_up(client *client, error_cause cause, const char *why) {
    if (client->stage < CLIENT_LEAVING)
        stats_fail(client->shared->stats, cause, "%s: %s", client->shared->options->authority, why);
    client_leave(client);
}

static void transmit(client *client, const client_message *message) {
    byte_buffer *encoded = &client->shared->encoded;
    buffer_clear(encoded);
    bool packs = message->kind == CLIENT_INPUT && !client->shared->options->plain;
    (packs ? packed_write_input : plain_encode_client)(encoded, message);
    if (encoded->failed)
        give_up(client, CAUSE_NO_MEMORY, "no memory for a message");
    else
        websocket_send(&client->websocket, outbox(client), WS_BINARY, encoded->bytes,
                       encoded->size);
}

static void send_request(client *client) {
    const load_options *options = client->shared->options;
    char path[sizeof options->prefix + sizeof options->room + sizeof "/rooms/-4294967295"];
    // A lone room has the plain name.
    snprintf(path, sizeof path, options->rooms > 1 ? "%s/rooms/%s-%u" : "%s/rooms/%s",
             options->prefix, options->room, client->index % options->rooms + 1);
    websocket_request(&client->websocket, outbox(client), options->authority, path,
                      options->plain ? PROTO_PLAIN : PROTO_PACKED);
}

static void send_hello(client *client) {
    char name[32];
    snprintf(name, sizeof name, "load-%u", client->index + 1);
    const load_options *options = client->shared->options;
    proto_hello hello = {.name = name, .token = options->token, .scene = options->scene};
    transmit(client, &(client_message){.kind = CLIENT_HELLO, .hello = hello});
}

static void send_frame(client *client, double now) {
    client_message message = {.kind = CLIENT_ACK, .has_ack = true, .ack = client->validator.tick};
    if (client->stage == CLIENT_PLAYING && validator_may_send(&client->validator)) {
        message.kind = CLIENT_INPUT;
        bot_step(&client->bot, &client->validator.view, (float)FRAME, &message.input);
        validator_sent(&client->validator, &message.input, now);
        client->traffic.inputs++;
    }
    transmit(client, &message);
}

// Returns false to close the socket.
static bool write_out(client *client) {
    byte_buffer *out = &client->outgoing;
    if (out->failed) {
        give_up(client, CAUSE_NO_MEMORY, "no memory for a message");
        return false;
    }
    bool sent = out->size == 0 || lws_write(client->socket, out->bytes + LWS_PRE,
                                            out->size - LWS_PRE, LWS_WRITE_RAW) >= 0;
    buffer_clear(out);
    return sent;
}

static void start_playing(client *client, double now) {
    // Real users' frames are not in step, so spread these evenly over one.
    double phase = (double)client->index / client->shared->options->clients;
    client->frame_time = (floor(now / FRAME) + phase) * FRAME;
    client->stage = CLIENT_PLAYING;
}

static void on_message(client *client, const void *bytes, size_t size) {
    server_message message;
    const plain_fault *fault =
        (client->validator.guide ? packed_skim_server : packed_decode_server)(
            &client->receiver, client->shared->decoder, bytes, size, &message);
    client->traffic.bytes += size;
    if (fault) {
        error_cause cause = fault->code == ERROR_NOT_FINITE ? CAUSE_NOT_FINITE : CAUSE_MALFORMED;
        stats_fail(client->shared->stats, cause, "%s", fault->message);
        return;
    }
    double now = client_clock();
    uint64_t tick = client->validator.tick;
    validator_receive(&client->validator, &message, now);
    if (message.kind == SERVER_ERROR && message.error.fatal) {
        client_leave(client);
    } else if (client->stage == CLIENT_JOINING && client->validator.has_state) {
        start_playing(client, now);
    } else if (client->validator.tick > tick) {
        client->traffic.states++;
        client->traffic.ticks += client->validator.tick - tick;
    }
}

// Returns false to close the socket.
static bool on_bytes(client *client, void *bytes, size_t size) {
    websocket *websocket = &client->websocket;
    websocket_feed(websocket, bytes, size);
    for (;;) {
        websocket_item item = websocket_next(websocket);
        if (item.event == WEBSOCKET_WAITING)
            return true;
        if (item.event == WEBSOCKET_CLOSED || item.event == WEBSOCKET_BROKEN) {
            error_cause broken = websocket->open ? CAUSE_MALFORMED : CAUSE_CONNECT;
            give_up(client, item.event == WEBSOCKET_CLOSED ? CAUSE_DISCONNECTED : broken,
                    websocket->why);
            return false;
        }
        if (client->stage >= CLIENT_LEAVING)
            continue;
        if (item.event == WEBSOCKET_OPENED)
            send_hello(client);
        else if (item.event == WEBSOCKET_PING)
            websocket_send(websocket, outbox(client), WS_PONG, item.bytes, item.size);
        else
            on_message(client, item.bytes, item.size);
    }
}

static void on_closed(client *client) {
    client->socket = NULL;
    if (client->websocket.open)
        give_up(client, CAUSE_DISCONNECTED, "the connection was lost");
    else
        give_up(client, CAUSE_CONNECT, "cannot connect; is the server running?");
    client->stage = CLIENT_GONE;
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *data, void *in,
                     size_t size) {
    client *client = data;
    switch (reason) {
    case LWS_CALLBACK_RAW_CONNECTED:
        client->socket = socket;
        send_request(client);
        return 0;
    case LWS_CALLBACK_RAW_WRITEABLE:
        return write_out(client) ? 0 : -1;
    case LWS_CALLBACK_RAW_RX:
        // A crowd's states come together and take a frame or more to check. Inputs that waited for
        // that would reach the server in a burst, as those of separate users never do.
        client_poll_all(client->shared, client_clock());
        return on_bytes(client, in, size) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_RAW_CLOSE:
        on_closed(client);
        return 0;
    default:
        return 0;
    }
}

const struct lws_protocols client_protocols[] = {
    {.name = "holdfast-load", .callback = on_socket, .rx_buffer_size = RECEIVE_BUFFER},
    {0},
};

// Picks so many per cent of each room's users, evenly, and starting with its first.
static bool is_among(const load_options *options, unsigned index, unsigned per_cent) {
    return index / options->rooms * per_cent % 100 < per_cent;
}

void client_connect(client *client, client_shared *shared, unsigned index) {
    const load_options *options = shared->options;
    *client = (struct client){.shared = shared, .index = index, .stage = CLIENT_JOINING};
    bot_start(&client->bot, (uint64_t)options->seed << 32 | index);
    client->bot.strokes = is_among(options, index, options->strokers);
    if (!is_among(options, index, options->checked))
        client->validator.guide = &shared->clients[index % options->rooms].validator;
    client->validator.stats = shared->stats;
    lws_get_random(shared->context, &client->websocket.rng, sizeof client->websocket.rng);

    struct lws_client_connect_info request = {.context = shared->context,
                                              .address = shared->address,
                                              .host = shared->address,
                                              .port = (int)options->port,
                                              .method = "RAW",
                                              .local_protocol_name = client_protocols[0].name,
                                              .userdata = client};
    if (!lws_client_connect_via_info(&request))
        on_closed(client);
}

void client_free(client *client) {
    object_tracker_close(&client->validator.tracker);
    websocket_free(&client->websocket);
    packed_receiver_free(&client->receiver);
    buffer_free(&client->outgoing);
}

// Asking to be called back takes four system calls, so frames are written at once unless the
// library still holds some of the last.
static void send_due_frames(client *client, double now) {
    bool at_once = !lws_partial_buffered(client->socket);
    if (at_once)
        buffer_extend(&client->outgoing, LWS_PRE);
    // Making up for missed frames keeps the server's load the same when this program is late.
    if (now - client->frame_time > MOST_CATCH_UP)
        client->frame_time += FRAME * floor((now - client->frame_time - MOST_CATCH_UP) / FRAME);
    while (client->frame_time <= now && client->stage < CLIENT_LEAVING) {
        send_frame(client, now);
        client->frame_time += FRAME;
    }
    if (at_once && !write_out(client))
        give_up(client, CAUSE_DISCONNECTED, "the connection was lost");
}

static void poll_client(client *client, double now) {
    if (client->stage != CLIENT_PLAYING && client->stage != CLIENT_RESTING)
        return;
    double timeout = client->shared->options->timeout;
    if (validator_waiting(&client->validator, now) > timeout) {
        char why[64];
        snprintf(why, sizeof why, "no state has covered an input for %g s", timeout);
        give_up(client, CAUSE_STALLED, why);
    } else if (client->outgoing.size == 0 && client->frame_time <= now) {
        send_due_frames(client, now);
    }
}

void client_poll_all(client_shared *shared, double now) {
    if (now < shared->next_poll)
        return;
    for (unsigned i = 0; i < shared->options->clients; i++)
        poll_client(&shared->clients[i], now);
    // When this program is short of time, reading must still get as much of it as writing.
    double end = client_clock();
    shared->next_poll = fmax(now + LEAST_POLL_GAP, end + (end - now));
}
