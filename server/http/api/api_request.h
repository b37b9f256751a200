// One request to the API, on its way between threads.
//
//     I/O thread --> the room's thread --> API worker [--> SQLite store --> API worker] --> I/O
//     thread
//
// It travels as a pointer in MAIL_ERRAND, and whichever thread has it owns all of it. A room's
// thread only acts and copies; reading the log and writing the answer are the API worker's work.
//
// One about recordings goes from its I/O thread to the recording threads instead. A start or a stop
// is a command first, and goes there when it is back.
#pragma once

#include "server/recording/query.h"
#include "server/room/report.h"
#include "server/runtime/mailbox.h"
#include "server/storage/event_log.h"
#include "server/storage/room_list.h"

typedef enum {
    API_REQUEST_SPECIFICATION, // These three are about no one room, and go straight to the API
                               // worker.
    API_REQUEST_SCENES,
    API_REQUEST_ROOMS,
    API_REQUEST_CREATE, // These three load a room.
    API_REQUEST_COMMAND,
    API_REQUEST_DELETE,
    API_REQUEST_READ, // These leave it asleep.
    API_REQUEST_EVENTS,
    API_REQUEST_EVENT_NAMES,
    API_REQUEST_EXPORT,
    API_REQUEST_RECORDING, // Neither a room thread nor the API worker sees this one.
} api_request_kind;

enum { API_REQUEST_MOST_COMMANDS = 2 };

typedef struct api_request {
    channel channel; // Only its I/O thread and its owner count.

    // What is asked. Absent strings are empty.
    api_request_kind kind;
    char room[PROTO_MAX_ROOM_NAME + 1];
    char subject[PROTO_MAX_NAME + 1], scene[PROTO_MAX_NAME + 1];
    proto_command commands[API_REQUEST_MOST_COMMANDS]; // Only the first can be refused.
    size_t command_count;
    event_query query;
    recording_query recording;

    // What has been found on the way.
    plain_fault fault;
    bool found, created;
    report seen;
    byte_buffer record;   // Of a room that is asleep, in place of `seen`.
    bool awake_elsewhere; // Or of one that another node runs.
    room_list page;
    size_t threads_asked;
    bool sqlite_store_asked;

    // The answer's body. While there is `more`, the API request can go to the API worker for the
    // next part.
    byte_buffer body;
    bool more;
} api_request;

typedef struct {
    api_request *job;
} api_request_mail;

static inline api_request *api_request_in(const mail *mail) {
    return ((const api_request_mail *)mail->payload)->job;
}

static inline bool api_request_loads_room(const api_request *request) {
    return request->kind >= API_REQUEST_CREATE && request->kind <= API_REQUEST_DELETE;
}

static inline bool api_request_reads_log(const api_request *request) {
    return request->kind >= API_REQUEST_EVENTS && request->kind <= API_REQUEST_EXPORT;
}

static inline void api_request_send(batcher *batcher, size_t to, api_request *request) {
    batcher_copy(batcher, to, MAIL_ERRAND, &request->channel, &(api_request_mail){request},
                 sizeof(api_request_mail));
}

// The same at once, for a thread that has no batcher to that mailbox.
void api_request_post(mailbox *mailbox, api_request *request);

// The room is there, and this is its record.
void api_request_find_record(api_request *request, const byte_buffer *record);

void api_request_free(api_request *request); // NULL is allowed.
