// Batched queues between threads.
//
// Each thread reads one mailbox and writes through its own courier, which gathers mail and takes
// each mailbox's lock once for the whole batch. All buffers are reused.
#pragma once

#include <pthread.h>
#include <uv.h>

#include "server/room/mail.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    byte_buffer waiting;
    bool urgent;
    uv_async_t *bell; // If set before any mail is sent, urgent mail rings it.
} mailbox;

void mailbox_init(mailbox *box);
void mailbox_destroy(mailbox *box);

// Returns at `deadline` (clock_now's scale; may be INFINITY), or once there is urgent mail. All
// mail is urgent but MAIL_INPUT, which is of no use before the next tick.
void mailbox_wait(mailbox *box, double deadline);

// Replaces the contents of `batch` with all waiting mail.
void mailbox_take(mailbox *box, byte_buffer *batch);

// The mail after `previous` in a batch, or the first for NULL. NULL at the end.
const mail *mailbox_next(const byte_buffer *batch, const mail *previous);

// Appends a copy to a batch of one's own.
void mailbox_keep(byte_buffer *batch, const mail *letter);

typedef struct {
    mailbox *boxes;
    size_t count;
    struct courier_bag *bags;
} courier;

// The mailboxes must outlive the courier.
courier courier_create(mailbox *boxes, size_t count);
void courier_free(courier *post);

// Adds mail for boxes[to] and returns its payload, to be filled before the courier's next use.
void *courier_add(courier *post, size_t to, mail_kind kind, channel *about, size_t size);
void courier_copy(courier *post, size_t to, mail_kind kind, channel *about, const void *payload,
                  size_t size);

// Adds a MAIL_ERROR for the channel's I/O thread.
void courier_error(courier *post, channel *about, error_code code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void courier_flush(courier *post);

// One letter at once, for a thread that has no courier to that mailbox.
void mailbox_post(mailbox *box, mail_kind kind, channel *about, const void *payload, size_t size);
