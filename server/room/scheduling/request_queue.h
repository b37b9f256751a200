// Requests that wait for a room thread's time between ticks, or for their room to open: joins,
// commands, relayed messages and the API's calls.
//
// The rooms take turns by the time that their requests have had, and a room's senders by the
// request. Whatever else a client sends waits behind its request, so that answers keep their order.
#pragma once

#include "server/room/mail.h"

typedef enum { DELIVERED, AWAITS_OPENING, AWAITS_ADMISSION } delivery;

// A client, or one request that has no channel.
typedef struct request_sender {
    struct request_sender *next;
    channel *channel;
    byte_buffer mail;
    size_t read;   // Bytes of `mail` that have been delivered.
    size_t inputs; // Among the rest.
    bool flooded, closed;
    delivery last_try; // Tells what its first mail waits for, if that has been tried.
} request_sender;

typedef struct request_queue {
    struct request_queue *next;
    request_sender *first, *last;
    double served; // Seconds, from about what the others had had when it was made.
    bool opening;  // It waits for the storage, or for a room to be restored.
    char room[PROTO_MAX_ROOM_NAME + 1];
} request_queue;

enum { REQUEST_PAUSES = 1024 };

// Zero is an empty one.
typedef struct {
    request_queue *first;
    double served; // What the queue that was served last had had.
    double spent;  // Of the time that requests may take in a round...
    double spent_at;
    // By the hash of a room's name, since it may sleep between two requests.
    struct request_pause {
        uint64_t key;
        double until;
    } pauses[REQUEST_PAUSES];
} request_queues;

// NULL if the room has none.
request_queue *requests_find(const request_queues *queues, const char *room);

// Puts the mail behind its channel's others, or else last in the room's queue, which it returns.
request_queue *requests_add(request_queues *queues, const char *room, const mail *mail);

// The same for a channel that is `parked`. Returns false, once, when too much is waiting. All but
// its MAIL_CLOSE is then dropped.
bool requests_add_behind(const mail *mail);
size_t requests_most_waiting(const channel *channel); // In bytes.

const mail *requests_peek(const request_sender *sender);

// The sender's first mail has been delivered, or with `all` is to be forgotten with the rest. It
// goes last if it has more. Returns false if the queue is now empty, and so has been freed.
bool requests_pop(request_queues *queues, request_queue *queue, request_sender *sender, bool all);

// The sender whose turn it is among those that are ready, with its queue; or NULL.
typedef bool request_filter(const request_queue *queue, const request_sender *sender,
                            void *context);
request_sender *requests_next(request_queues *queues, request_filter *is_ready, void *context,
                              request_queue **queue);

// Whether requests, which may take this share of the time, have any left.
bool requests_have_time(request_queues *queues, double share, double now);

// A request has taken so many seconds. If that held up a tick, the room pauses for long enough that
// the other rooms lose few states, however often it does so.
void requests_charge(request_queues *queues, const char *room, double seconds, double now);

// The room's commands and calls are to wait so many seconds more. A first few are forgiven.
void requests_pause(request_queues *queues, const char *room, double seconds, double now);
bool requests_are_paused(const request_queues *queues, const char *room, double now);
