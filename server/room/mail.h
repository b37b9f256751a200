// What I/O threads and room threads say to each other. Besides it they share only snapshots and
// shared messages.
//
// Each connection that has said hello has a channel. Its mail starts with MAIL_JOIN and ends with
// MAIL_CLOSE, which the room thread answers with MAIL_RELEASE as its own last word. Mail keeps its
// order, so the I/O thread may then free the channel.
#pragma once

#include <stdatomic.h>

#include <string.h>

#include "base/hash.h"
#include "proto/packed/packed.h"

#include "server/runtime/mailbox.h"

typedef struct channel {
    size_t io_thread;
    bool packed;                   // It reads that codec.
    void *owner;                   // The I/O thread's.
    struct room_member *member;    // The room thread's; NULL while the channel has no user.
    struct request_sender *parked; // The room thread's, while any of its mail has to wait.
    _Atomic uint64_t sent_tick;    // Of the last state written, or 0. The I/O thread stores it.
} channel;

enum {
    // To a room thread.
    MAIL_INPUT = MAILBOX_NOT_URGENT, // user_input, which is of no use before the next tick.
    MAIL_JOIN,                       // join_mail
    MAIL_RELAY,                      // relay_mail
    MAIL_PING,                       // The bytes of `t`.
    MAIL_COMMAND,                    // command_mail
    MAIL_FOLLOW,                     // A user's id, or 0.
    MAIL_CAUGHT_UP,                  // The room's `first_tick`: the client has seen a state since.
    MAIL_CLOSE,                      // close_reason
    MAIL_OPENED,                     // opened_room, from the storage. No channel.
    MAIL_CALL,                       // A pointer to a room_call, from the API. No channel.
    MAIL_CHARGE,                     // charge_mail, from the API. No channel.
    MAIL_RESTORED,                   // From the thread's worker: see restoring.h. No channel.
    MAIL_CHANGEOVER, // From the thread itself: a room's scene has been replaced. No channel.

    // To an I/O thread.
    MAIL_SOCKET,  // socket_mail. No channel.
    MAIL_MESSAGE, // The bytes of a message that must not be dropped.
    MAIL_SHARED,  // shared_mail: the same, shared with other receivers.
    MAIL_STATE,   // state_mail
    MAIL_RELEASE,
    MAIL_RESPONSE, // The API has an answer, or a part of one.

    // To either.
    MAIL_ERROR, // plain_fault. A room thread sends it back, which keeps answers in order.
    MAIL_STOP,  // No channel.
};

// Which of so many room threads has the room with this name.
static inline size_t mail_room_thread(const char *room, size_t threads) {
    return hash_bytes(room, strlen(room)) % threads;
}

// Absent strings are empty.
typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char name[PROTO_MAX_NAME + 1], scene[PROTO_MAX_NAME + 1], resume[PROTO_MAX_NAME + 1];
    proto_role role;
    bool ghost, takes_welcomes;
    double connected_at;

    // From the token, which is for this room. With no secret, anyone is the same subject.
    char subject[PROTO_MAX_NAME + 1];
    proto_role highest_role;
    bool expired; // It is good for a resume, and for no more.
} join_mail;

typedef struct {
    user_id to;
    char topic[PROTO_MAX_NAME + 1];
    size_t size;
    uint8_t data[];
} relay_mail;

typedef struct {
    proto_command command;
    plain_fault fault; // If it has a code, it is the answer, which only has to wait its turn.
} command_mail;

// An answer about a room has taken the API's worker so much processor time.
typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    double seconds;
} charge_mail;

typedef enum {
    CLOSE_BY_CLIENT, // The client said goodbye.
    CLOSE_BY_ERROR,  // The server did.
    CLOSE_LOST,      // Neither, so the user may resume.
} close_reason;

// One encoded message that all of its receivers share, so that a room's size does not multiply the
// memory and the copying that an event or a relayed message takes.
typedef struct {
    atomic_size_t references;
    bool can_wait; // For whatever is next written to the receiver, such as a state.
    size_t size;
    uint8_t bytes[];
} shared_message;

// A copy of the bytes, with one reference. Any thread may release one; the last release frees it.
shared_message *shared_message_create(const void *bytes, size_t size);
shared_message *shared_message_retain(shared_message *message);
void shared_message_release(shared_message *message);

// Carries one reference to the shared message.
typedef struct {
    shared_message *message;
} shared_mail;

// Carries one reference to the snapshot.
typedef struct {
    struct snapshot *snapshot;
    size_t receiver;
} state_mail;
