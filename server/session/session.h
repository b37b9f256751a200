// The protocol as one client's connection speaks it, from the upgrade to the close.
//
// A session lives on an I/O thread and knows no socket and no clock. It turns the client's bytes
// into mail for a room, and the room's mail into an outbox for net/websocket.c to write.
#pragma once

#include "server/auth/secret.h"
#include "server/runtime/address.h"
#include "server/runtime/token_bucket.h"
#include "server/session/outbox.h"
#include "server/session/urgency.h"

// What the sessions of one thread share.
typedef struct {
    size_t io_thread;
    unsigned send_rate;
    batcher *to_rooms;
    plain_decoder *decoder;
    unsigned client_rate; // Kilobits a second; 0 is no limit.
    const secret *key;    // If it is not empty, `hello` needs a token.
    double date_offset;   // The date when the time was 0.
    metrics *metrics;
} session_context;

typedef enum {
    SESSION_AWAITING_HELLO,
    SESSION_JOINED,
    SESSION_CLOSING, // Has queued a close frame, and reads only to find the client's.
    SESSION_ENDED,   // Reads nothing. The socket closes once the outbox is empty.
} session_phase;

typedef struct session {
    const session_context *context;
    session_phase phase;
    bool room_has_channel; // The session must not be freed until the room releases it.
    channel channel;
    outbox outbox;

    address from; // For the log.
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    ws_parser parser;
    urgency urgency;
    double unread_since; // If not 0, what is read next may have waited in the socket since then.
    bool pong_queued;
    byte_buffer partial; // Of a message that arrives in pieces.
    double opened, last_heard, last_pinged;
    double last_sent;      // The last watch that found something written...
    bool sent_since_watch; // ...and whether the next one will.
    uint64_t caught_up;    // The last MAIL_CAUGHT_UP's tick.
    uint64_t tcp_bytes;
    token_bucket received, relayed, tcp; // Of bytes.
    token_bucket commands;
} session;

// `room` is any text; a bad name fails the session. `owner` goes into the channel.
void session_open(session *session, const session_context *context, const char *room, codec codec,
                  address from, void *owner, double now);
void session_free(session *session);

// The next bytes from the socket, which it overwrites.
void session_read(session *session, uint8_t *bytes, size_t size, double now);

// What session_read does with each piece of a message.
void session_receive(session *session, ws_piece piece, double now);

// Any other sign of life.
void session_heard(session *session, double now);

// The socket has had `bytes` in all, which bounds what is no message: control frames, empty
// fragments and TLS's own records.
void session_note_tcp_bytes(session *session, uint64_t bytes, double now);

// Mail from the room thread for this session's channel.
void session_deliver(session *session, const mail *mail);

// Pings and times out. Call it about once a second.
void session_watch(session *session, double now);

// Queues a fatal error and a close frame.
void session_fail(session *session, error_code code, const char *message);

// The client will send nothing more. The room is told, unless session_fail has done that.
void session_end(session *session, close_reason reason);

// outbox_take, which also lets the room know what this client has been sent.
size_t session_take_output(session *session, byte_buffer *out);
