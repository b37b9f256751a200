#include "server/session/session.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "server/auth/token.h"
#include "server/room/snapshot.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

enum { KEEP_PARTIAL_BYTES = 8 << 10 };

// Of a client's rate. The rest is for events, and the headers of WebSocket, TCP and IP.
#define STATE_SHARE 0.94

size_t session_room_thread(const session_context *context, const char *room) {
    return hash_bytes(room, strlen(room)) % context->to_rooms->count;
}

void session_open(session *client, const session_context *context, const char *room, codec speaks,
                  address from, void *owner, double now) {
    *client =
        (session){.context = context,
                  .channel = {.io_thread = context->io_thread,
                              .packed = speaks == CODEC_PACKED,
                              .owner = owner},
                  .outbox.reader = {.reads = speaks,
                                    .byte_rate = context->client_rate * 1000.0 / 8 * STATE_SHARE},
                  .from = from,
                  .opened = now,
                  .heard = now,
                  .spoke = now};
    if (!names_valid_room(room)) {
        session_fail(client, ERROR_BAD_ROOM, "a room's name is " NAMES_ROOM_RULE);
        return;
    }
    snprintf(client->room, sizeof client->room, "%s", room);
    client->room_thread = session_room_thread(context, room);
}

void session_free(session *client) {
    outbox_free(&client->outbox);
    buffer_free(&client->partial);
}

static tallies *own_tallies(const session *client) {
    return &client->context->counts->io[client->context->io_thread];
}

static void *add_mail(session *client, mail_kind kind, size_t size) {
    return courier_add(client->context->to_rooms, client->room_thread, kind, &client->channel,
                       size);
}

static void copy_mail(session *client, mail_kind kind, const void *payload, size_t size) {
    courier_copy(client->context->to_rooms, client->room_thread, kind, &client->channel, payload,
                 size);
}

void session_part(session *client, parting how) {
    if (client->phase == SESSION_JOINED)
        copy_mail(client, MAIL_PART, &how, sizeof how);
    client->phase = SESSION_CLOSING;
    outbox_drop_state(&client->outbox);
}

static void queue_error(session *client, proto_error error) {
    byte_buffer encoded = {0};
    plain_encode_server(&encoded, &(server_message){.kind = SERVER_ERROR, .error = error});
    memory_require(!encoded.failed);
    outbox_add(&client->outbox, encoded.bytes, encoded.size);
    buffer_free(&encoded);
}

// From RFC 6455, section 7.4.1.
static uint16_t close_status(error_code code) {
    enum { GOING_AWAY = 1001, POLICY_VIOLATION = 1008, TOO_BIG = 1009 };
    return code == ERROR_SHUTDOWN || code == ERROR_MOVED ? GOING_AWAY
           : code == ERROR_TOO_LARGE                     ? TOO_BIG
                                                         : POLICY_VIOLATION;
}

void session_fail(session *client, error_code code, const char *message) {
    if (client->phase == SESSION_CLOSING)
        return;
    proto_error error = names_error(code, message);
    error.fatal = true;
    queue_error(client, error);
    outbox_add_close(&client->outbox, close_status(code), error.code);
    client->failed = true;
    bool blameless = code == ERROR_TIMEOUT || code == ERROR_TOO_SLOW || code == ERROR_SHUTDOWN;
    session_part(client, blameless ? PARTING_LOST : PARTING_ERROR);
    refusal_record(client->context->counts, code, message, client->from, client->room);
}

static void fail_at_limit(session *client, error_code code, const char *what, int limit,
                          const char *unit) {
    plain_fault fault;
    snprintf(fault.message, sizeof fault.message, "%s %d %s", what, limit, unit);
    session_fail(client, code, fault.message);
}

// A bad message costs a user only that message. Before `hello` there is no user to keep.
static void reject(session *client, const plain_fault *fault) {
    if (client->phase == SESSION_JOINED)
        copy_mail(client, MAIL_ERROR, fault, sizeof *fault);
    else
        session_fail(client, fault->code, fault->message);
}

static void copy_name(char out[PROTO_MAX_NAME + 1], const char *name) {
    snprintf(out, PROTO_MAX_NAME + 1, "%s", name ? name : "");
}

static void join(session *client, const proto_hello *hello, double now) {
    const session_context *context = client->context;
    token_claims claims = {.role = ROLE_INSTRUCTOR};
    plain_fault fault = {ERROR_NONE, ""};
    // A connection outlasts its token, and a resume only mends one. The room knows if it is one.
    if (context->key->size &&
        !token_check(context->key, hello->token, client->room, context->epoch + now, &claims,
                     &fault) &&
        !(fault.code == ERROR_TOKEN_EXPIRED && hello->resume)) {
        session_fail(client, fault.code, fault.message);
        return;
    }
    join_mail *request = add_mail(client, MAIL_JOIN, sizeof *request);
    memcpy(request->room, client->room, sizeof request->room);
    copy_name(request->name, hello->name);
    copy_name(request->scene, hello->scene);
    copy_name(request->resume, hello->resume);
    request->role = token_lesser_role(hello->role, claims.role);
    request->ghost = hello->ghost;
    request->connected_at = client->opened;
    copy_name(request->subject, claims.subject);
    request->highest_role = claims.role;
    request->expired = fault.code == ERROR_TOKEN_EXPIRED;
    client->phase = SESSION_JOINED;
    client->in_mail = true;
}

static void relay(session *client, const proto_relay *message, size_t size, double now) {
    if (!allowance_spend(&client->relayed, (double)size, LIMIT_RELAY_RATE, LIMIT_RELAY_BURST,
                         now)) {
        fail_at_limit(client, ERROR_RATE_LIMIT, "`message` traffic is over the limit of",
                      LIMIT_RELAY_RATE, "bytes a second");
        return;
    }
    relay_mail *copy = add_mail(client, MAIL_RELAY, sizeof *copy + message->data.size);
    copy->to = message->to;
    copy_name(copy->topic, message->topic);
    copy->size = message->data.size;
    if (copy->size)
        memcpy(copy->data, message->data.bytes, copy->size);
}

// `fault` may be NULL.
static void command(session *client, const proto_command *given, const plain_fault *fault,
                    double now) {
    command_mail *copy = add_mail(client, MAIL_COMMAND, sizeof *copy);
    *copy = (command_mail){.command = *given};
    if (fault)
        copy->fault = *fault;
    else if (!allowance_spend(&client->commands, 1, LIMIT_COMMAND_RATE, LIMIT_COMMAND_BURST, now))
        fault_set(&copy->fault, ERROR_RATE_LIMIT, "commands are over the limit of %d a second",
                  LIMIT_COMMAND_RATE);
}

static void handle_message(session *client, const void *bytes, size_t size, double now) {
    client_message message;
    message.kind = CLIENT_HELLO; // A fault may come before the kind is known.
    const plain_fault *fault =
        (client->channel.packed ? packed_decode_client : plain_decode_client)(
            client->context->decoder, bytes, size, &message);
    if (fault) {
        if (client->phase == SESSION_JOINED && message.kind == CLIENT_COMMAND &&
            message.command.has_id)
            command(client, &message.command, fault, now);
        else
            reject(client, fault);
        return;
    }
    if (client->phase == SESSION_GREETING) {
        if (message.kind == CLIENT_HELLO)
            join(client, &message.hello, now);
        else
            session_fail(client, ERROR_HELLO_REQUIRED, "the first message must be `hello`");
        return;
    }
    if (message.has_ack)
        outbox_acknowledge(&client->outbox, message.ack);
    switch (message.kind) {
    case CLIENT_HELLO:
        reject(client, &(plain_fault){ERROR_INVALID, "`hello` may only be the first message"});
        break;
    case CLIENT_INPUT:
        copy_mail(client, MAIL_INPUT, &message.input, sizeof message.input);
        break;
    case CLIENT_RELAY:
        relay(client, &message.relay, size, now);
        break;
    case CLIENT_PING:
        copy_mail(client, MAIL_PING, message.ping.bytes, message.ping.size);
        break;
    case CLIENT_COMMAND:
        command(client, &message.command, NULL, now);
        break;
    case CLIENT_FOLLOW:
        copy_mail(client, MAIL_FOLLOW, &message.follow, sizeof message.follow);
        break;
    case CLIENT_ACK:
        break;
    }
}

void session_heard(session *client, double now) {
    client->heard = now;
}

static bool charge(session *client, allowance *budget, uint64_t bytes, double now) {
    if (allowance_spend(budget, (double)bytes, LIMIT_RECEIVE_RATE, LIMIT_RECEIVE_BURST, now))
        return true;
    fail_at_limit(client, ERROR_RATE_LIMIT, "the client's traffic is over the limit of",
                  LIMIT_RECEIVE_RATE, "bytes a second");
    return false;
}

void session_note_wire(session *client, uint64_t bytes, double now) {
    if (bytes <= client->wire_bytes)
        return;
    charge(client, &client->wire, bytes - client->wire_bytes, now);
    client->wire_bytes = bytes;
}

void session_receive(session *client, message_piece piece, double now) {
    if (client->phase == SESSION_CLOSING)
        return;
    session_heard(client, now);
    tallies_add(own_tallies(client), TALLY_BYTES_RECEIVED, piece.size);
    byte_buffer *partial = &client->partial;
    if (partial->size + piece.size > PROTO_MAX_MESSAGE) {
        fail_at_limit(client, ERROR_TOO_LARGE, "the message is larger than the limit of",
                      PROTO_MAX_MESSAGE, "bytes");
        return;
    }
    size_t cost = piece.size + (piece.last ? LIMIT_RECEIVE_OVERHEAD : 0);
    if (!charge(client, &client->received, cost, now))
        return;
    if (!piece.last || partial->size) {
        buffer_append(partial, piece.bytes, piece.size);
        memory_require(!partial->failed);
        if (!piece.last)
            return;
        piece.bytes = partial->bytes;
        piece.size = partial->size;
    }
    if (piece.text)
        reject(client, &(plain_fault){ERROR_TEXT_FRAME, "a text frame arrived; every message "
                                                        "must be a binary one, in MessagePack"});
    else
        handle_message(client, piece.bytes, piece.size, now);
    memory_recycle(partial, KEEP_PARTIAL_BYTES);
}

// Checked before a message is added, so that no single one, such as a `welcome`, is too much.
static bool keeps_up(session *client) {
    if (outbox_size(&client->outbox) > LIMIT_QUEUED_BYTES)
        fail_at_limit(client, ERROR_TOO_SLOW, "the client has left unread more than",
                      LIMIT_QUEUED_BYTES, "bytes of events and messages");
    return client->phase == SESSION_JOINED;
}

void session_deliver(session *client, const mail *letter) {
    if (letter->kind == MAIL_RELEASE) {
        client->in_mail = false;
    } else if (letter->kind == MAIL_STATE) {
        const state_mail *state = (const state_mail *)letter->payload;
        if (client->phase == SESSION_JOINED)
            outbox_offer(&client->outbox, *state, client->context->send_rate, own_tallies(client));
        else
            snapshot_release(state->snapshot);
    } else if (letter->kind == MAIL_PARCEL) {
        parcel *message = ((const parcel_mail *)letter->payload)->message;
        if (keeps_up(client))
            outbox_add_parcel(&client->outbox, message);
        else
            parcel_release(message);
    } else if (letter->kind == MAIL_MESSAGE && keeps_up(client)) {
        outbox_add(&client->outbox, letter->payload, letter->size);
    } else if (letter->kind == MAIL_ERROR && keeps_up(client)) {
        const plain_fault *fault = (const plain_fault *)letter->payload;
        proto_error error = names_error(fault->code, fault->message);
        if (error.fatal) {
            session_fail(client, fault->code, fault->message);
        } else {
            if (fault->code == ERROR_PAUSED) // A state after it would say that the pause is over.
                outbox_drop_state(&client->outbox);
            client->context->counts->refusals[fault->code]++;
            queue_error(client, error);
        }
    }
}

void session_watch(session *client, double now) {
    if (client->phase == SESSION_GREETING && now - client->opened >= TIME_FOR_HELLO)
        fail_at_limit(client, ERROR_HELLO_TIMEOUT, "no `hello` came within", TIME_FOR_HELLO,
                      "seconds");
    if (client->phase != SESSION_JOINED)
        return;
    if (client->has_spoken)
        client->spoke = now;
    client->has_spoken = false;
    // While its states are paused, a proxy must still see that the server is there.
    double quiet_since = fmin(client->heard, client->spoke);
    if (now - client->heard >= TIME_TO_LOSE) {
        fail_at_limit(client, ERROR_TIMEOUT, "no message and no answer to a ping came for",
                      TIME_TO_LOSE, "seconds");
    } else if (now - fmax(quiet_since, client->pinged) >= TIME_TO_PING) {
        client->pinged = now;
        outbox_add_ping(&client->outbox);
    }
}

size_t session_take_output(session *client, byte_buffer *out) {
    uint64_t states = client->outbox.sent_count;
    size_t start = outbox_take(&client->outbox, out);
    tallies_add(own_tallies(client), TALLY_STATES_SENT, client->outbox.sent_count - states);
    tallies_add(own_tallies(client), TALLY_BYTES_SENT, out->size - start);
    client->has_spoken = true;
    // The room may read an older tick: it then only encodes a few objects that nobody needs.
    atomic_store_explicit(&client->channel.sent_tick, outbox_sent_tick(&client->outbox),
                          memory_order_relaxed);
    return start;
}
