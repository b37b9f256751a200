#include "server/session/session.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/auth/token.h"
#include "server/room/snapshot.h"
#include "server/runtime/memory.h"
#include "server/runtime/refusal.h"

enum { KEEP_PARTIAL_BYTES = 8 << 10 };

// A close frame's statuses, from RFC 6455, section 7.4.1.
enum { GOING_AWAY = 1001, PROTOCOL_ERROR = 1002, POLICY_VIOLATION = 1008, TOO_BIG = 1009 };

// Of a client's rate. The rest is for events, and the headers of WebSocket, TCP and IP.
#define STATE_SHARE 0.94

void session_open(session *session, const session_context *context, const char *room, codec codec,
                  address from, void *owner, double now) {
    *session = (struct session){
        .context = context,
        .channel = {.io_thread = context->io_thread,
                    .packed = codec == CODEC_PACKED,
                    .owner = owner},
        .outbox = outbox_start(codec, context->client_rate * 1000.0 / 8 * STATE_SHARE,
                               context->send_rate),
        .from = from,
        .opened = now,
        .last_heard = now,
        .last_sent = now};
    if (!names_valid_room(room)) {
        session_fail(session, ERROR_BAD_ROOM, "a room's name is " NAMES_ROOM_RULE);
        return;
    }
    snprintf(session->room, sizeof session->room, "%s", room);
    session->room_thread = mail_room_thread(room, context->to_rooms->count);
}

void session_free(session *session) {
    outbox_free(&session->outbox);
    buffer_free(&session->partial);
}

static counters *own_counters(const session *session) {
    return &session->context->metrics->io[session->context->io_thread];
}

static void *add_mail(session *session, unsigned kind, size_t size) {
    return batcher_add(session->context->to_rooms, session->room_thread, kind, &session->channel,
                       size);
}

static void copy_mail(session *session, unsigned kind, const void *payload, size_t size) {
    batcher_copy(session->context->to_rooms, session->room_thread, kind, &session->channel, payload,
                 size);
}

void session_end(session *session, close_reason reason) {
    if (session->phase == SESSION_JOINED)
        copy_mail(session, MAIL_CLOSE, &reason, sizeof reason);
    session->phase = SESSION_ENDED;
    outbox_drop_state(&session->outbox);
}

static void queue_close(session *session, uint16_t status, const char *text) {
    char payload[WS_MAX_CONTROL];
    int size = snprintf(payload, sizeof payload, "%c%c%s", status >> 8, status & 0xff, text);
    outbox_add(&session->outbox, WS_CLOSE, payload, size);
}

static void queue_error(session *session, proto_error error) {
    byte_buffer encoded = {0};
    plain_encode_server(&encoded, &(server_message){.kind = SERVER_ERROR, .error = error});
    memory_require(!encoded.failed);
    outbox_add(&session->outbox, WS_BINARY, encoded.bytes, encoded.size);
    buffer_free(&encoded);
}

static uint16_t close_status(error_code code) {
    return code == ERROR_SHUTDOWN || code == ERROR_MOVED ? GOING_AWAY
           : code == ERROR_TOO_LARGE                     ? TOO_BIG
                                                         : POLICY_VIOLATION;
}

void session_fail(session *session, error_code code, const char *message) {
    if (session->phase >= SESSION_CLOSING)
        return;
    proto_error error = names_error(code, message);
    error.fatal = true;
    queue_error(session, error);
    queue_close(session, close_status(code), error.code);
    bool blameless = code == ERROR_TIMEOUT || code == ERROR_TOO_SLOW || code == ERROR_SHUTDOWN;
    session_end(session, blameless ? CLOSE_LOST : CLOSE_BY_ERROR);
    session->phase = SESSION_CLOSING;
    refusal_record(session->context->metrics, code, message, session->from, session->room);
}

static void fail_at_limit(session *session, error_code code, const char *what, int limit,
                          const char *unit) {
    plain_fault fault;
    snprintf(fault.message, sizeof fault.message, "%s %d %s", what, limit, unit);
    session_fail(session, code, fault.message);
}

// A bad message costs a user only that message. Before `hello` there is no user to keep.
static void reject(session *session, const plain_fault *fault) {
    if (session->phase == SESSION_JOINED)
        copy_mail(session, MAIL_ERROR, fault, sizeof *fault);
    else
        session_fail(session, fault->code, fault->message);
}

static void copy_name(char out[PROTO_MAX_NAME + 1], const char *name) {
    snprintf(out, PROTO_MAX_NAME + 1, "%s", name ? name : "");
}

static void join(session *session, const proto_hello *hello, double now) {
    const session_context *context = session->context;
    token_claims claims = {.role = ROLE_INSTRUCTOR};
    plain_fault fault = {ERROR_NONE, ""};
    // A connection outlasts its token, and a resume only continues a connection. The room checks
    // that.
    if (context->key->size &&
        !token_check(context->key, hello->token, session->room, context->date_offset + now, &claims,
                     &fault) &&
        !(fault.code == ERROR_TOKEN_EXPIRED && hello->resume)) {
        session_fail(session, fault.code, fault.message);
        return;
    }
    join_mail *request = add_mail(session, MAIL_JOIN, sizeof *request);
    memcpy(request->room, session->room, sizeof request->room);
    copy_name(request->name, hello->name);
    copy_name(request->scene, hello->scene);
    copy_name(request->resume, hello->resume);
    request->role = token_lesser_role(hello->role, claims.role);
    request->ghost = hello->ghost;
    request->takes_welcomes = hello->scene_changes;
    request->connected_at = session->opened;
    copy_name(request->subject, claims.subject);
    request->highest_role = claims.role;
    request->expired = fault.code == ERROR_TOKEN_EXPIRED;
    if (request->role == ROLE_INSTRUCTOR)
        urgency_note_instructor(&session->urgency);

    // Most clients say hello as soon as their handshake is answered.
    congestion_guess_trip(&session->outbox.congestion, now - session->opened);
    session->outbox.next_ping = now + TIME_TO_PING;
    session->phase = SESSION_JOINED;
    session->room_has_channel = true;
}

static void relay(session *session, const proto_relay *message, size_t size, double now) {
    if (!token_bucket_spend(&session->relayed, (double)size, LIMIT_RELAY_RATE, LIMIT_RELAY_BURST,
                            now)) {
        fail_at_limit(session, ERROR_RATE_LIMIT, "`message` traffic is over the limit of",
                      LIMIT_RELAY_RATE, "bytes a second");
        return;
    }
    relay_mail *copy = add_mail(session, MAIL_RELAY, sizeof *copy + message->data.size);
    copy->to = message->to;
    copy_name(copy->topic, message->topic);
    copy->size = message->data.size;
    if (copy->size)
        memcpy(copy->data, message->data.bytes, copy->size);
}

// `fault` may be NULL.
static void command(session *session, const proto_command *given, const plain_fault *fault,
                    double now) {
    command_mail *copy = add_mail(session, MAIL_COMMAND, sizeof *copy);
    *copy = (command_mail){.command = *given};
    if (fault)
        copy->fault = *fault;
    else if (!token_bucket_spend(&session->commands, 1, LIMIT_COMMAND_RATE, LIMIT_COMMAND_BURST,
                                 now))
        fault_set(&copy->fault, ERROR_RATE_LIMIT, "commands are over the limit of %d a second",
                  LIMIT_COMMAND_RATE);
}

// The room learns of it ahead of the message that has the acknowledgement.
static void acknowledge(session *session, uint64_t tick, double now) {
    outbox_acknowledge(&session->outbox, tick, now);
    uint64_t first = session->outbox.encoder.first_tick;
    if (first == session->caught_up || tick < first)
        return;
    session->caught_up = first;
    copy_mail(session, MAIL_CAUGHT_UP, &first, sizeof first);
}

static void note_urgency(session *session, client_kind kind, double now) {
    if (kind == CLIENT_INPUT || kind == CLIENT_ACK)
        urgency_note_input(&session->urgency, now);
    else if (kind == CLIENT_PING)
        urgency_note_ping(&session->urgency,
                          session->unread_since > 0 ? session->unread_since : now, now);
    else
        urgency_note_other(&session->urgency, now);
}

static void handle_message(session *session, const void *bytes, size_t size, double now) {
    client_message message;
    message.kind = CLIENT_HELLO; // A fault may come before the kind is known.
    const plain_fault *fault =
        (session->channel.packed ? packed_decode_client : plain_decode_client)(
            session->context->decoder, bytes, size, &message);
    if (fault) {
        if (session->phase == SESSION_JOINED && message.kind == CLIENT_COMMAND &&
            message.command.has_id)
            command(session, &message.command, fault, now);
        else
            reject(session, fault);
        return;
    }
    if (session->phase == SESSION_AWAITING_HELLO) {
        if (message.kind == CLIENT_HELLO)
            join(session, &message.hello, now);
        else
            session_fail(session, ERROR_HELLO_REQUIRED, "the first message must be `hello`");
        return;
    }
    note_urgency(session, message.kind, now);
    if (message.has_ack)
        acknowledge(session, message.ack, now);
    switch (message.kind) {
    case CLIENT_HELLO:
        reject(session, &(plain_fault){ERROR_INVALID, "`hello` may only be the first message"});
        break;
    case CLIENT_INPUT:
        copy_mail(session, MAIL_INPUT, &message.input, sizeof message.input);
        break;
    case CLIENT_RELAY:
        relay(session, &message.relay, size, now);
        break;
    case CLIENT_PING:
        copy_mail(session, MAIL_PING, message.ping.bytes, message.ping.size);
        break;
    case CLIENT_COMMAND:
        command(session, &message.command, NULL, now);
        break;
    case CLIENT_FOLLOW:
        copy_mail(session, MAIL_FOLLOW, &message.follow, sizeof message.follow);
        break;
    case CLIENT_ACK:
        break;
    }
}

void session_heard(session *session, double now) {
    session->last_heard = now;
}

static bool charge(session *session, token_bucket *bucket, uint64_t bytes, double now) {
    if (token_bucket_spend(bucket, (double)bytes, LIMIT_RECEIVE_RATE, LIMIT_RECEIVE_BURST, now))
        return true;
    fail_at_limit(session, ERROR_RATE_LIMIT, "the client's traffic is over the limit of",
                  LIMIT_RECEIVE_RATE, "bytes a second");
    return false;
}

void session_note_tcp_bytes(session *session, uint64_t bytes, double now) {
    if (bytes <= session->tcp_bytes)
        return;
    charge(session, &session->tcp, bytes - session->tcp_bytes, now);
    session->tcp_bytes = bytes;
}

void session_receive(session *session, ws_piece piece, double now) {
    if (session->phase >= SESSION_CLOSING)
        return;
    session_heard(session, now);
    counters_add(own_counters(session), COUNTER_BYTES_RECEIVED, piece.size);
    byte_buffer *partial = &session->partial;
    if (partial->size + piece.size > PROTO_MAX_MESSAGE) {
        fail_at_limit(session, ERROR_TOO_LARGE, "the message is larger than the limit of",
                      PROTO_MAX_MESSAGE, "bytes");
        return;
    }
    size_t cost = piece.size + (piece.last ? LIMIT_RECEIVE_OVERHEAD : 0);
    if (!charge(session, &session->received, cost, now))
        return;
    if (!piece.last || partial->size) {
        memory_append(partial, piece.bytes, piece.size);
        if (!piece.last)
            return;
        piece.bytes = partial->bytes;
        piece.size = partial->size;
    }
    if (piece.opcode == WS_TEXT)
        reject(session, &(plain_fault){ERROR_TEXT_FRAME, "a text frame arrived; every message "
                                                         "must be a binary one, in MessagePack"});
    else
        handle_message(session, piece.bytes, piece.size, now);
    memory_recycle(partial, KEEP_PARTIAL_BYTES);
}

// The answer repeats the frame, unless its status is one that may not be sent.
static void answer_close(session *session, ws_piece frame) {
    const uint8_t *bytes = frame.bytes;
    int status = frame.size >= 2 ? bytes[0] << 8 | bytes[1] : 0;
    if (frame.size == 0 || (status >= 1000 && status <= 1003) ||
        (status >= 1007 && status <= 1014) || (status >= 3000 && status <= 4999))
        outbox_add(&session->outbox, WS_CLOSE, frame.bytes, frame.size);
    else
        queue_close(session, PROTOCOL_ERROR, "");
}

void session_read(session *session, uint8_t *bytes, size_t size, double now) {
    const uint8_t *end = bytes + size;
    ws_piece piece;
    while (session->phase != SESSION_ENDED && ws_parse(&session->parser, &bytes, end, &piece)) {
        bool open = session->phase != SESSION_CLOSING;
        switch (piece.opcode) {
        case WS_PING: // One answer waits at a time, so a client that reads none fills no queue.
            if (open && !session->pong_queued)
                outbox_add(&session->outbox, WS_PONG, piece.bytes, piece.size);
            session->pong_queued = true;
            break;
        case WS_PONG:
            outbox_note_pong(&session->outbox, piece.bytes, piece.size, now);
            session_heard(session, now);
            break;
        case WS_CLOSE:
            if (open)
                answer_close(session, piece);
            session_end(session, CLOSE_BY_CLIENT);
            break;
        case WS_INVALID:
            if (open)
                queue_close(session, PROTOCOL_ERROR, "");
            session_end(session, CLOSE_BY_ERROR);
            break;
        default:
            session_receive(session, piece, now);
        }
    }
}

// Checked before a message is added, so that no single one, such as a `welcome`, is too much.
static bool keeps_up(session *session) {
    if (outbox_size(&session->outbox) > LIMIT_QUEUED_BYTES)
        fail_at_limit(session, ERROR_TOO_SLOW, "the client has left unread more than",
                      LIMIT_QUEUED_BYTES, "bytes of events and messages");
    return session->phase == SESSION_JOINED;
}

void session_deliver(session *session, const mail *mail) {
    if (mail->kind == MAIL_RELEASE) {
        session->room_has_channel = false;
    } else if (mail->kind == MAIL_STATE) {
        const state_mail *state = (const state_mail *)mail->payload;
        if (session->phase == SESSION_JOINED)
            outbox_set_state(&session->outbox, *state, own_counters(session));
        else
            snapshot_release(state->snapshot);
    } else if (mail->kind == MAIL_SHARED) {
        shared_message *shared = ((const shared_mail *)mail->payload)->message;
        if (keeps_up(session))
            outbox_add_shared(&session->outbox, shared);
        else
            shared_message_release(shared);
    } else if (mail->kind == MAIL_MESSAGE && keeps_up(session)) {
        outbox_add(&session->outbox, WS_BINARY, mail->payload, mail->size);
    } else if (mail->kind == MAIL_ERROR && keeps_up(session)) {
        const plain_fault *fault = (const plain_fault *)mail->payload;
        proto_error error = names_error(fault->code, fault->message);
        if (error.fatal) {
            session_fail(session, fault->code, fault->message);
        } else {
            if (fault->code == ERROR_PAUSED) // A state after it would say that the pause is over.
                outbox_drop_state(&session->outbox);
            session->context->metrics->refusals[fault->code]++;
            queue_error(session, error);
        }
    }
}

void session_watch(session *session, double now) {
    if (session->phase == SESSION_AWAITING_HELLO && now - session->opened >= TIME_FOR_HELLO)
        fail_at_limit(session, ERROR_HELLO_TIMEOUT, "no `hello` came within", TIME_FOR_HELLO,
                      "seconds");
    if (session->phase != SESSION_JOINED)
        return;
    if (session->sent_since_watch)
        session->last_sent = now;
    session->sent_since_watch = false;
    // While its states are paused, a proxy must still see that the server is there.
    double quiet_since = fmin(session->last_heard, session->last_sent);
    if (now - session->last_heard >= TIME_TO_LOSE) {
        fail_at_limit(session, ERROR_TIMEOUT, "no message and no answer to a ping came for",
                      TIME_TO_LOSE, "seconds");
    } else if (now - fmax(quiet_since, session->last_pinged) >= TIME_TO_PING) {
        session->last_pinged = now;
        outbox_ping(&session->outbox);
    }
}

size_t session_take_output(session *session, byte_buffer *out) {
    const congestion *congestion = &session->outbox.congestion;
    uint64_t states = congestion->sent_count;
    size_t start = outbox_take(&session->outbox, out);
    counters_add(own_counters(session), COUNTER_STATES_SENT, congestion->sent_count - states);
    counters_add(own_counters(session), COUNTER_BYTES_SENT, out->size - start);
    session->sent_since_watch = true;
    session->pong_queued = false;
    // The room may read an older tick: it then only encodes a few objects that nobody needs.
    atomic_store_explicit(&session->channel.sent_tick, congestion_sent_tick(congestion),
                          memory_order_relaxed);
    return start;
}
