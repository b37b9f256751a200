// Batched queues between threads.
//
// Each thread reads one mailbox and writes through its own batcher, which gathers mail and takes
// each mailbox's lock once for the whole batch. All buffers are reused.
#pragma once

#include <pthread.h>

#include "base/buffer.h"

// Mail of this kind does not wake its reader. room/mail.h has all the kinds.
enum { MAILBOX_NOT_URGENT = 0 };

typedef struct mail {
    unsigned kind;
    size_t size;
    struct channel *channel; // The connection that it is about, or NULL.
    _Alignas(8) uint8_t payload[];
} mail;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    byte_buffer waiting;
    bool urgent;
    int wakeup; // For a reader with an event loop: see mailbox_descriptor.
} mailbox;

// A writer touches the mailbox after its mail can be read, so free it once the writers have ended.
void mailbox_init(mailbox *mailbox);
void mailbox_free(mailbox *mailbox);

// In place of mailbox_wait: a descriptor that is readable from urgent mail until mailbox_take. Ask
// before any mail is sent. Returns -1, with errno, if there is none to be had.
int mailbox_descriptor(mailbox *mailbox);

// Wakes the reader, as urgent mail does.
void mailbox_wake(mailbox *mailbox);

// Returns at `deadline` (clock_now's scale; may be INFINITY), or once there is urgent mail.
void mailbox_wait(mailbox *mailbox, double deadline);

// Replaces the contents of `batch` with all waiting mail.
void mailbox_take(mailbox *mailbox, byte_buffer *batch);

// The mail after `previous` in a batch, or the first for NULL. NULL at the end.
const mail *mailbox_next(const byte_buffer *batch, const mail *previous);

// Appends a copy to a batch of one's own.
void mailbox_keep(byte_buffer *batch, const mail *mail);

typedef struct {
    mailbox *mailboxes;
    size_t count;
    struct mail_batch *batches;
} batcher;

// The mailboxes must outlive the batcher.
batcher batcher_create(mailbox *mailboxes, size_t count);
void batcher_free(batcher *batcher);

// Adds mail for mailboxes[to] and returns its payload, to be filled before the batcher's next use.
void *batcher_add(batcher *batcher, size_t to, unsigned kind, struct channel *channel, size_t size);
void batcher_copy(batcher *batcher, size_t to, unsigned kind, struct channel *channel,
                  const void *payload, size_t size);

void batcher_flush(batcher *batcher);

// One mail at once, for a thread that has no batcher to that mailbox.
void mailbox_post(mailbox *mailbox, unsigned kind, struct channel *channel, const void *payload,
                  size_t size);
