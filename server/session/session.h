// The protocol as one client's connection speaks it, from the upgrade to the close.
//
// A session lives on an I/O thread and knows no socket and no clock. It turns the client's bytes
// into mail for a room, and the room's mail into an outbox for its owner to write.
#pragma once

#include "server/auth/secret.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/token_bucket.h"
#include "server/session/outbox.h"

// What the sessions of one thread share.
typedef struct {
    size_t io_thread;
    unsigned send_rate;
    batcher *to_rooms;
    plain_decoder *decoder;
    unsigned client_rate; // Kilobits a second; 0 is no limit.
    const secret *key;    // If it is not empty, `hello` needs a token.
    double date_offset;   // The date when the time was 0.
    metrics *counts;
} session_context;

typedef enum {
    SESSION_GREETING, // Waits for `hello`.
    SESSION_JOINED,
    SESSION_CLOSING, // Reads nothing more. What is in the outbox is the last that it writes.
} session_phase;

typedef struct {
    const session_context *context;
    session_phase phase;
    bool failed;  // It was the server that began to close.
    bool in_mail; // A room thread knows the channel, so the session must not be freed yet.
    channel channel;
    outbox outbox;

    address from; // For the log.
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    byte_buffer partial; // Of a message that arrives in pieces.
    double opened, heard, pinged;
    double spoke;    // The last watch that found something written...
    bool has_spoken; // ...and whether the next one will.
    uint64_t wire_bytes;
    token_bucket received, relayed, wire; // Of bytes.
    token_bucket commands;
} session;

// The thread that has the room with this name.
size_t session_room_thread(const session_context *context, const char *room);

// `room` is any text; a bad name fails the session. `owner` goes into the channel.
void session_open(session *session, const session_context *context, const char *room, codec speaks,
                  address from, void *owner, double now);
void session_free(session *session);

typedef struct {
    const void *bytes;
    size_t size;
    bool last, text;
} message_piece;

void session_receive(session *session, message_piece piece, double now);

// Any other sign of life.
void session_heard(session *session, double now);

// The socket has had `bytes` in all. Control frames and empty fragments never reach
// session_receive, so a flood of them shows only here.
void session_note_wire(session *session, uint64_t bytes, double now);

// Mail from the room thread for this session's channel.
void session_deliver(session *session, const mail *mail);

// Pings and times out. Call it about once a second.
void session_watch(session *session, double now);

// Queues a fatal error and a close frame.
void session_fail(session *session, error_code code, const char *message);

// The connection is closing or gone. Only the first call, or session_fail, tells the room.
void session_close(session *session, close_reason how);

// outbox_take, which also lets the room know what this client has been sent.
size_t session_take_output(session *session, byte_buffer *out);
