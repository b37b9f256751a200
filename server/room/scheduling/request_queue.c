#include "server/room/scheduling/request_queue.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/runtime/limits.h"
#include "server/runtime/memory.h"

// Requests may use the share of so many seconds at once.
#define BURST_SECONDS (1.0 / 30)

// The requests of all rooms wait no longer than this to make up for a long one.
#define LONGEST_WAIT 0.1

// A longer request holds up a tick. Its room pauses for a multiple of the excess.
#define LONG_REQUEST 0.012
#define PAUSE_FACTOR 30.0
#define LONGEST_PAUSE 1.0
#define FORGIVEN_SECONDS 3.0
#define MOST_PAUSED 5.0 // However many pauses add up.

request_queue *requests_find(const request_queues *queues, const char *room) {
    request_queue *queue = queues->first;
    while (queue && strcmp(queue->room, room) != 0)
        queue = queue->next;
    return queue;
}

static void append(request_queue *queue, request_sender *sender) {
    sender->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = sender;
    queue->last = sender;
}

request_queue *requests_add(request_queues *queues, const char *room, const mail *mail) {
    request_queue **at = &queues->first;
    while (*at && strcmp((*at)->room, room) != 0)
        at = &(*at)->next;
    if (!*at) {
        *at = memory_zeroed(1, sizeof **at);
        (*at)->served = queues->served;
        snprintf((*at)->room, sizeof(*at)->room, "%s", room);
    }
    request_sender *sender = memory_zeroed(1, sizeof *sender);
    sender->channel = mail->channel;
    if (mail->channel)
        mail->channel->parked = sender;
    mailbox_keep(&sender->mail, mail);
    append(*at, sender);
    return *at;
}

size_t requests_most_waiting(const channel *channel) {
    return channel->member ? LIMIT_WAITING_BYTES : LIMIT_PARKED_BYTES;
}

bool requests_add_behind(const mail *mail) {
    request_sender *sender = mail->channel->parked;
    sender->closed |= mail->kind == MAIL_CLOSE;
    if (sender->flooded && !sender->closed)
        return true;
    mailbox_keep(&sender->mail, mail);
    sender->inputs += mail->kind == MAIL_INPUT;
    sender->flooded = sender->mail.size - sender->read > requests_most_waiting(mail->channel);
    return !sender->flooded || sender->closed;
}

const mail *requests_peek(const request_sender *sender) {
    return (const mail *)(sender->mail.bytes + sender->read);
}

// Returns whether it has more.
static bool advance(request_sender *sender) {
    const mail *first = requests_peek(sender);
    const mail *next = mailbox_next(&sender->mail, first);
    if (!next)
        return false;
    sender->inputs -= first->kind == MAIL_INPUT;
    sender->last_try = DELIVERED;
    sender->read = (size_t)((const uint8_t *)next - sender->mail.bytes);
    if (sender->read > sender->mail.size / 2) {
        sender->mail.size -= sender->read;
        memmove(sender->mail.bytes, next, sender->mail.size);
        sender->read = 0;
    }
    return true;
}

bool requests_pop(request_queues *queues, request_queue *queue, request_sender *sender, bool all) {
    request_sender *before = NULL;
    for (request_sender *other = queue->first; other != sender; other = other->next)
        before = other;
    *(before ? &before->next : &queue->first) = sender->next;
    if (queue->last == sender)
        queue->last = before;
    if (!all && advance(sender)) {
        append(queue, sender);
        return true;
    }
    if (sender->channel)
        sender->channel->parked = NULL;
    buffer_free(&sender->mail);
    free(sender);
    if (queue->first)
        return true;
    request_queue **at = &queues->first;
    while (*at != queue)
        at = &(*at)->next;
    *at = queue->next;
    free(queue);
    return false;
}

request_sender *requests_next(request_queues *queues, request_filter *is_ready, void *context,
                              request_queue **queue) {
    request_sender *chosen = NULL;
    for (request_queue *each = queues->first; each; each = each->next) {
        each->served = fmax(each->served, queues->served); // Waiting earns no run of turns.
        if (chosen && each->served >= (*queue)->served)
            continue;
        request_sender *sender = each->first;
        while (sender && !is_ready(each, sender, context))
            sender = sender->next;
        if (!sender)
            continue;
        chosen = sender;
        *queue = each;
        if (each->served == queues->served)
            break;
    }
    if (chosen)
        queues->served = (*queue)->served;
    return chosen;
}

bool requests_have_time(request_queues *queues, double share, double now) {
    double spent = fmin(queues->spent, share * (BURST_SECONDS + LONGEST_WAIT));
    queues->spent = fmax(spent - share * fmax(now - queues->spent_at, 0), 0);
    queues->spent_at = now;
    return queues->spent < share * BURST_SECONDS;
}

static uint64_t key_of(const char *room) {
    return hash_bytes(room, strlen(room));
}

// The low bits of the hash chose the thread.
static size_t index_of(uint64_t key) {
    return key / LIMIT_THREADS % REQUEST_PAUSES;
}

void requests_charge(request_queues *queues, const char *room, double seconds, double now) {
    queues->spent += seconds;
    if (seconds > LONG_REQUEST)
        requests_pause(queues, room,
                       fmin(PAUSE_FACTOR * (seconds - LONG_REQUEST), LONGEST_PAUSE) + seconds, now);
}

void requests_pause(request_queues *queues, const char *room, double seconds, double now) {
    uint64_t key = key_of(room);
    struct request_pause *pause = &queues->pauses[index_of(key)];
    double from = fmax(pause->key == key ? pause->until : -INFINITY, now - FORGIVEN_SECONDS);
    *pause = (struct request_pause){key, fmin(from + seconds, now + MOST_PAUSED)};
}

bool requests_are_paused(const request_queues *queues, const char *room, double now) {
    uint64_t key = key_of(room);
    const struct request_pause *pause = &queues->pauses[index_of(key)];
    return pause->key == key && now < pause->until;
}
