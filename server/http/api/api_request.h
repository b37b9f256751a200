// One request to the API, on its way between threads.
//
//     I/O thread --> the room's thread --> clerk [--> archive --> clerk] --> I/O thread
//
// It travels as a pointer in MAIL_ERRAND, and whichever thread has it owns all of it. A room's
// thread only acts and copies; reading the log and writing the answer are the clerk's work.
//
// One about recordings goes from its I/O thread to the studio instead. A start or a stop is a
// command first, and goes there when it is back.
#pragma once

#include "server/recording/query.h"
#include "server/room/report.h"
#include "server/runtime/mailbox.h"
#include "server/storage/event_log.h"
#include "server/storage/room_list.h"

typedef enum {
    ERRAND_SPECIFICATION, // These three are about no one room, and go straight to the clerk.
    ERRAND_SCENES,
    ERRAND_ROOMS,
    ERRAND_CREATE, // These three load a room.
    ERRAND_COMMAND,
    ERRAND_DELETE,
    ERRAND_READ, // These leave it asleep.
    ERRAND_EVENTS,
    ERRAND_EVENT_NAMES,
    ERRAND_EXPORT,
    ERRAND_RECORDING, // Neither a room thread nor the clerk sees this one.
} errand_kind;

enum { ERRAND_MOST_COMMANDS = 2 };

typedef struct errand {
    channel channel; // Only its I/O thread and its owner count.

    // What is asked. Absent strings are empty.
    errand_kind kind;
    char room[PROTO_MAX_ROOM_NAME + 1];
    char subject[PROTO_MAX_NAME + 1], scene[PROTO_MAX_NAME + 1];
    proto_command commands[ERRAND_MOST_COMMANDS]; // Only the first can be refused.
    size_t command_count;
    entry_query query;
    recording_query recording;

    // What has been found on the way.
    plain_fault fault;
    bool found, created;
    report seen;
    byte_buffer record;   // Of a room that is asleep, in place of `seen`.
    bool awake_elsewhere; // Or of one that another node runs.
    listing page;
    size_t threads_asked;
    bool archive_asked;

    // The answer's body. While there is `more`, the errand can go to the clerk for the next part.
    byte_buffer body;
    bool more;
} errand;

typedef struct {
    errand *job;
} errand_mail;

static inline errand *errand_in(const mail *letter) {
    return ((const errand_mail *)letter->payload)->job;
}

static inline bool errand_loads_room(const errand *job) {
    return job->kind >= ERRAND_CREATE && job->kind <= ERRAND_DELETE;
}

static inline bool errand_reads_log(const errand *job) {
    return job->kind >= ERRAND_EVENTS && job->kind <= ERRAND_EXPORT;
}

static inline void errand_send(courier *post, size_t to, errand *job) {
    courier_copy(post, to, MAIL_ERRAND, &job->channel, &(errand_mail){job}, sizeof(errand_mail));
}

// The same at once, for a thread that has no courier to that mailbox.
void errand_post(mailbox *box, errand *job);

// The room is there, and this is its record.
void errand_find_record(errand *job, const byte_buffer *record);

void errand_free(errand *job); // NULL is allowed.
