#include "server/runtime/mailbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// Above a round's worth of inputs from the users that one core can carry. What a stall took beyond
// that is given back.
enum { KEEP_BYTES = 4 << 20 };

struct mail_batch {
    byte_buffer mail;
    bool urgent;
};

static size_t stride(size_t payload) {
    size_t alignment = _Alignof(mail);
    return sizeof(mail) + (payload + alignment - 1) / alignment * alignment;
}

void mailbox_init(mailbox *box) {
    *box = (mailbox){
        .lock = PTHREAD_MUTEX_INITIALIZER, .arrived = PTHREAD_COND_INITIALIZER, .wakeup = -1};
}

void mailbox_free(mailbox *mailbox) {
    buffer_free(&mailbox->waiting);
    if (mailbox->wakeup >= 0)
        close(mailbox->wakeup);
}

int mailbox_descriptor(mailbox *mailbox) {
    return mailbox->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void mailbox_wait(mailbox *mailbox, double deadline) {
    pthread_mutex_lock(&mailbox->lock);
    while (!mailbox->urgent && clock_wait(&mailbox->arrived, &mailbox->lock, deadline))
        ;
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_take(mailbox *mailbox, byte_buffer *batch) {
    memory_recycle(batch, KEEP_BYTES);
    if (mailbox->wakeup >= 0)
        eventfd_read(mailbox->wakeup, &(eventfd_t){0});
    pthread_mutex_lock(&mailbox->lock);
    byte_buffer full = mailbox->waiting;
    mailbox->waiting = *batch;
    mailbox->urgent = false;
    pthread_mutex_unlock(&mailbox->lock);
    *batch = full;
}

const mail *mailbox_next(const byte_buffer *batch, const mail *previous) {
    size_t at = previous ? (const uint8_t *)previous - batch->bytes + stride(previous->size) : 0;
    return at < batch->size ? (const mail *)(batch->bytes + at) : NULL;
}

void mailbox_keep(byte_buffer *batch, const mail *mail) {
    memcpy(memory_extend(batch, stride(mail->size)), mail, sizeof *mail + mail->size);
}

batcher batcher_create(mailbox *mailboxes, size_t count) {
    return (batcher){mailboxes, count, memory_zeroed(count, sizeof(struct mail_batch))};
}

void batcher_free(batcher *batcher) {
    for (size_t i = 0; i < batcher->count; i++)
        buffer_free(&batcher->batches[i].mail);
    free(batcher->batches);
    memset(batcher, 0, sizeof *batcher);
}

void *batcher_add(batcher *batcher, size_t to, unsigned kind, struct channel *channel,
                  size_t size) {
    struct mail_batch *batch = &batcher->batches[to];
    batch->urgent |= kind != MAILBOX_NOT_URGENT;
    mail *added = memory_extend(&batch->mail, stride(size));
    *added = (mail){kind, size, channel};
    return added->payload;
}

void batcher_copy(batcher *batcher, size_t to, unsigned kind, struct channel *channel,
                  const void *payload, size_t size) {
    void *copy = batcher_add(batcher, to, kind, channel, size);
    if (size)
        memcpy(copy, payload, size);
}

static void deliver(mailbox *mailbox, struct mail_batch *batch) {
    pthread_mutex_lock(&mailbox->lock);
    byte_buffer waiting = mailbox->waiting;
    if (waiting.size == 0 && batch->mail.size > 0) {
        mailbox->waiting = batch->mail;
        batch->mail = waiting;
    } else if (batch->mail.size > 0) {
        memory_append(&mailbox->waiting, batch->mail.bytes, batch->mail.size);
    }
    bool wakes = batch->urgent && !mailbox->urgent;
    mailbox->urgent |= batch->urgent;
    pthread_mutex_unlock(&mailbox->lock);
    // Not under the lock: on one core the reader would run at once, only to wait for it.
    if (wakes && mailbox->wakeup >= 0)
        eventfd_write(mailbox->wakeup, 1);
    else if (wakes)
        pthread_cond_signal(&mailbox->arrived);
}

void mailbox_wake(mailbox *mailbox) {
    deliver(mailbox, &(struct mail_batch){.urgent = true});
}

void batcher_flush(batcher *batcher) {
    for (size_t i = 0; i < batcher->count; i++) {
        struct mail_batch *batch = &batcher->batches[i];
        if (batch->mail.size == 0)
            continue;
        deliver(&batcher->mailboxes[i], batch);
        memory_recycle(&batch->mail, KEEP_BYTES);
        batch->urgent = false;
    }
}

void mailbox_post(mailbox *mailbox, unsigned kind, struct channel *channel, const void *payload,
                  size_t size) {
    batcher batcher = batcher_create(mailbox, 1);
    batcher_copy(&batcher, 0, kind, channel, payload, size);
    batcher_flush(&batcher);
    batcher_free(&batcher);
}
