// What I/O threads and room threads say to each other. Besides it they share only snapshots and
// shared messages.
//
// Each connection that has said hello has a channel. Its mail starts with MAIL_JOIN and ends with
// MAIL_CLOSE, which the room thread answers with MAIL_RELEASE as its own last word. Mail keeps its
// order, so the I/O thread may then free the channel.
#pragma once

#include <stdatomic.h>

#include "proto/packed/packed.h"
#include "server/net/connection_limits.h"
#include "server/room/shared_message.h"
#include "server/storage/lease.h"

typedef struct {
    size_t io_thread;
    bool packed;                // It reads that codec.
    void *owner;                // The I/O thread's.
    struct room_member *member; // The room thread's; NULL while the channel has no user.
    byte_buffer *parked;        // The room thread's: where its mail waits for a room to load...
    size_t parked_bytes;        // ...and how much has come.
    _Atomic uint64_t sent_tick; // Of the last state written, or 0. The I/O thread stores it.
} channel;

typedef enum {
    // To a room thread.
    MAIL_JOIN,    // join_mail
    MAIL_INPUT,   // user_input
    MAIL_RELAY,   // relay_mail
    MAIL_PING,    // The bytes of `t`.
    MAIL_COMMAND, // command_mail
    MAIL_FOLLOW,  // A user's id, or 0.
    MAIL_CLOSE,   // parting
    MAIL_LOADED,  // loaded_mail, from the SQLite store or the Redis thread. No channel.

    // To an I/O thread.
    MAIL_SOCKET,  // socket_mail. No channel.
    MAIL_MESSAGE, // The bytes of a message that must not be dropped.
    MAIL_SHARED,  // shared_mail: the same, shared with other receivers.
    MAIL_STATE,   // state_mail
    MAIL_RELEASE,

    // To the API worker.
    MAIL_EVENT, // A packed logged_event. No channel.

    // To the thread that writes recordings.
    MAIL_BLOCK, // block_mail. No channel.

    // To the Redis thread. No channel.
    MAIL_CLAIM, // claim_mail
    MAIL_KEEP,  // keep_mail

    // To any.
    MAIL_ERRAND, // api_request_mail. Its channel is the API request's own, with no other mail.
    MAIL_ERROR,  // plain_fault. A room thread sends it back, which keeps answers in order.
    MAIL_STOP,   // No channel.
} mail_kind;

typedef struct mail {
    mail_kind kind;
    size_t size;
    channel *channel;
    _Alignas(8) uint8_t payload[];
} mail;

// Absent strings are empty.
typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    char name[PROTO_MAX_NAME + 1], scene[PROTO_MAX_NAME + 1], resume[PROTO_MAX_NAME + 1];
    proto_role role;
    bool ghost;
    double connected_at;

    // From the token, which is for this room. With no secret, anyone is the same subject.
    char subject[PROTO_MAX_NAME + 1];
    proto_role highest_role;
    bool expired; // It is good for a resume, and for no more.
} join_mail;

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    error_code refusal;
    lease *held;            // In a cluster, unless it is refused.
    uint32_t silent_owners; // Since the record: they may have given out ids, and saved nothing.
    size_t size;            // 0 for a room that is new.
    uint8_t record[];
} loaded_mail;

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    size_t room_thread;
    bool withdrawn; // An earlier claim is no longer needed. It still gets its MAIL_LOADED.
} claim_mail;

typedef struct {
    lease *held;
    bool releases; // It is the last word about this lease, and has nothing else.
    bool deletes;  // The room's records are to go. It has nothing else either.
    const char *scene;
    size_t users;
    bool touched;
    size_t saved_room_size, events_size;
    uint8_t bytes[]; // The record, and then packed entries for the event log.
} keep_mail;

// A connection that has just been accepted.
typedef struct {
    int descriptor;
    admission pass;
} socket_mail;

typedef struct {
    uint32_t to;
    char topic[PROTO_MAX_NAME + 1];
    size_t size;
    uint8_t data[];
} relay_mail;

typedef struct {
    proto_command command;
    plain_fault fault; // If it has a code, it is the answer, which only has to wait its turn.
} command_mail;

typedef enum {
    CLOSE_BY_CLIENT, // The client said goodbye.
    CLOSE_BY_ERROR,  // The server did.
    CLOSE_LOST,      // Neither, so the user may resume.
} close_reason;

// Carries one reference to the shared message.
typedef struct {
    shared_message *message;
} shared_mail;

// Carries one reference to the snapshot.
typedef struct {
    struct snapshot *snapshot;
    size_t receiver;
} state_mail;
