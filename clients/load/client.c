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
static byte_buffer *outbox(client *user) {
    if (user->outgoing.size == 0) {
        buffer_extend(&user->outgoing, LWS_PRE);
        lws_callback_on_writable(user->socket);
    }
    return &user->outgoing;
}

void client_leave(client *user) {
    static const uint8_t NORMAL_CLOSURE[] = {1000 >> 8, 1000 & 0xff};
    if (user->stage >= CLIENT_LEAVING)
        return;
    user->stage = user->socket && user->link.open ? CLIENT_LEAVING : CLIENT_GONE;
    if (user->stage == CLIENT_LEAVING)
        websocket_send(&user->link, outbox(user), OPCODE_CLOSE, NORMAL_CLOSURE,
                       sizeof NORMAL_CLOSURE);
}

static void give_up(client *user, tally_cause cause, const char *why) {
    if (user->stage < CLIENT_LEAVING)
        tally_fail(user->commons->counts, cause, "%s: %s", user->commons->chosen->authority, why);
    client_leave(user);
}

static void transmit(client *user, const client_message *message) {
    byte_buffer *encoded = &user->commons->encoded;
    buffer_clear(encoded);
    (user->commons->chosen->plain ? plain_encode_client : packed_encode_client)(encoded, message);
    if (encoded->failed)
        give_up(user, CAUSE_NO_MEMORY, "no memory for a message");
    else
        websocket_send(&user->link, outbox(user), OPCODE_BINARY, encoded->bytes, encoded->size);
}

static void send_request(client *user) {
    const options *chosen = user->commons->chosen;
    char room[PROTO_MAX_ROOM_NAME + 1];
    char path[sizeof chosen->prefix + sizeof "/rooms/" + sizeof room];
    options_room_name(chosen, user->index % chosen->rooms, room);
    snprintf(path, sizeof path, "%s/rooms/%s", chosen->prefix, room);
    websocket_request(&user->link, outbox(user), chosen->authority, path,
                      chosen->plain ? PROTO_PLAIN : PROTO_PACKED);
}

static void send_hello(client *user) {
    char name[32];
    snprintf(name, sizeof name, "load-%u", user->index + 1);
    const options *chosen = user->commons->chosen;
    proto_hello hello = {.name = name, .token = chosen->token, .scene = chosen->scene};
    transmit(user, &(client_message){.kind = CLIENT_HELLO, .hello = hello});
}

static void send_frame(client *user, double now) {
    client_message message = {.kind = CLIENT_ACK, .has_ack = true, .ack = user->eyes.tick};
    if (user->stage == CLIENT_PLAYING && witness_may_send(&user->eyes)) {
        message.kind = CLIENT_INPUT;
        actor_step(&user->mind, &user->eyes.seen, (float)FRAME, &message.input);
        witness_sent(&user->eyes, &message.input, now);
        user->traffic.inputs++;
    }
    transmit(user, &message);
}

// Returns false to close the socket.
static bool write_out(client *user) {
    byte_buffer *out = &user->outgoing;
    if (out->failed) {
        give_up(user, CAUSE_NO_MEMORY, "no memory for a message");
        return false;
    }
    bool sent = out->size == 0 || lws_write(user->socket, out->bytes + LWS_PRE, out->size - LWS_PRE,
                                            LWS_WRITE_RAW) >= 0;
    buffer_clear(out);
    return sent;
}

static void start_playing(client *user, double now) {
    // Real users' frames are not in step, so spread these evenly over one.
    double phase = (double)user->index / user->commons->chosen->clients;
    user->frame_time = (floor(now / FRAME) + phase) * FRAME;
    user->stage = CLIENT_PLAYING;
}

static void on_message(client *user, const void *bytes, size_t size) {
    server_message message;
    const plain_fault *fault =
        packed_decode_server(&user->receiver, user->commons->decoder, bytes, size, &message);
    user->traffic.bytes += size;
    if (fault) {
        tally_cause cause = fault->code == ERROR_NOT_FINITE ? CAUSE_NOT_FINITE : CAUSE_MALFORMED;
        tally_fail(user->commons->counts, cause, "%s", fault->message);
        return;
    }
    double now = client_clock();
    uint64_t tick = user->eyes.tick;
    witness_receive(&user->eyes, &message, now);
    if (message.kind == SERVER_ERROR && message.error.fatal) {
        client_leave(user);
    } else if (user->stage == CLIENT_JOINING && user->eyes.sighted) {
        start_playing(user, now);
    } else if (user->eyes.tick > tick) {
        user->traffic.states++;
        user->traffic.ticks += user->eyes.tick - tick;
    }
}

// Returns false to close the socket.
static bool on_bytes(client *user, const void *bytes, size_t size) {
    websocket *link = &user->link;
    websocket_feed(link, bytes, size);
    for (;;) {
        websocket_item item = websocket_next(link);
        if (item.news == WEBSOCKET_WAITING)
            return true;
        if (item.news == WEBSOCKET_CLOSED || item.news == WEBSOCKET_BROKEN) {
            tally_cause broken = link->open ? CAUSE_MALFORMED : CAUSE_CONNECT;
            give_up(user, item.news == WEBSOCKET_CLOSED ? CAUSE_DISCONNECTED : broken, link->why);
            return false;
        }
        if (user->stage >= CLIENT_LEAVING)
            continue;
        if (item.news == WEBSOCKET_OPENED)
            send_hello(user);
        else if (item.news == WEBSOCKET_PING)
            websocket_send(link, outbox(user), OPCODE_PONG, item.bytes, item.size);
        else
            on_message(user, item.bytes, item.size);
    }
}

static void on_closed(client *user) {
    user->socket = NULL;
    if (user->link.open)
        give_up(user, CAUSE_DISCONNECTED, "the connection was lost");
    else
        give_up(user, CAUSE_CONNECT, "cannot connect; is the server running?");
    user->stage = CLIENT_GONE;
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *data, void *in,
                     size_t size) {
    client *user = data;
    switch (reason) {
    case LWS_CALLBACK_RAW_CONNECTED:
        user->socket = socket;
        send_request(user);
        return 0;
    case LWS_CALLBACK_RAW_WRITEABLE:
        return write_out(user) ? 0 : -1;
    case LWS_CALLBACK_RAW_RX:
        // A crowd's states come together and take a frame or more to check. Inputs that waited for
        // that would reach the server in a burst, as those of separate users never do.
        client_poll_all(user->commons, client_clock());
        return on_bytes(user, in, size) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_RAW_CLOSE:
        on_closed(user);
        return 0;
    default:
        return 0;
    }
}

const struct lws_protocols client_protocols[] = {
    {.name = "holdfast-load", .callback = on_socket, .rx_buffer_size = RECEIVE_BUFFER},
    {0},
};

void client_connect(client *user, client_commons *commons, unsigned index) {
    const options *chosen = commons->chosen;
    *user = (client){.commons = commons, .index = index, .stage = CLIENT_JOINING};
    actor_start(&user->mind, (uint64_t)chosen->seed << 32 | index);
    user->mind.strokes = options_strokes(chosen, index);
    witness_start(&user->eyes, commons->counts);
    lws_get_random(commons->context, &user->link.chance, sizeof user->link.chance);

    struct lws_client_connect_info request = {.context = commons->context,
                                              .address = commons->address,
                                              .host = commons->address,
                                              .port = chosen->port,
                                              .method = "RAW",
                                              .local_protocol_name = client_protocols[0].name,
                                              .userdata = user};
    if (!lws_client_connect_via_info(&request))
        on_closed(user);
}

void client_free(client *user) {
    witness_end(&user->eyes);
    websocket_free(&user->link);
    packed_receiver_free(&user->receiver);
    buffer_free(&user->outgoing);
}

// Asking to be called back takes four system calls, so frames are written at once unless the
// library still holds some of the last.
static void send_due_frames(client *user, double now) {
    bool at_once = !lws_partial_buffered(user->socket);
    if (at_once)
        buffer_extend(&user->outgoing, LWS_PRE);
    // Making up for missed frames keeps the server's load the same when this program is late.
    if (now - user->frame_time > MOST_CATCH_UP)
        user->frame_time += FRAME * floor((now - user->frame_time - MOST_CATCH_UP) / FRAME);
    while (user->frame_time <= now && user->stage < CLIENT_LEAVING) {
        send_frame(user, now);
        user->frame_time += FRAME;
    }
    if (at_once && !write_out(user))
        give_up(user, CAUSE_DISCONNECTED, "the connection was lost");
}

static void poll_client(client *user, double now) {
    if (user->stage != CLIENT_PLAYING && user->stage != CLIENT_RESTING)
        return;
    double timeout = user->commons->chosen->timeout;
    if (witness_waiting(&user->eyes, now) > timeout) {
        char why[64];
        snprintf(why, sizeof why, "no state has covered an input for %g s", timeout);
        give_up(user, CAUSE_STALLED, why);
    } else if (user->outgoing.size == 0 && user->frame_time <= now) {
        send_due_frames(user, now);
    }
}

void client_poll_all(client_commons *commons, double now) {
    if (now - commons->polled_at < LEAST_POLL_GAP)
        return;
    commons->polled_at = now;
    for (unsigned i = 0; i < commons->chosen->clients; i++)
        poll_client(&commons->everyone[i], now);
}
