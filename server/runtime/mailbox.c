#include "server/runtime/mailbox.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/clock.h"
#include "server/runtime/memory.h"

// Above a tick's worth of inputs from the users that one core can carry. What a stall took beyond
// that is given back.
enum { KEEP_BYTES = 512 << 10 };

struct courier_bag {
    byte_buffer mail;
    bool urgent;
};

static size_t stride(size_t payload) {
    size_t alignment = _Alignof(mail);
    return sizeof(mail) + (payload + alignment - 1) / alignment * alignment;
}

void mailbox_init(mailbox *box) {
    *box = (mailbox){0};
    clock_init_condition(&box->arrived);
    pthread_mutex_init(&box->lock, NULL);
}

void mailbox_destroy(mailbox *box) {
    pthread_cond_destroy(&box->arrived);
    pthread_mutex_destroy(&box->lock);
    buffer_free(&box->waiting);
}

void mailbox_wait(mailbox *box, double deadline) {
    struct timespec until = clock_timespec(isinf(deadline) ? 0 : deadline);
    pthread_mutex_lock(&box->lock);
    for (int late = 0; !box->urgent && !late;)
        late = isinf(deadline) ? pthread_cond_wait(&box->arrived, &box->lock)
                               : pthread_cond_timedwait(&box->arrived, &box->lock, &until);
    pthread_mutex_unlock(&box->lock);
}

void mailbox_take(mailbox *box, byte_buffer *batch) {
    memory_recycle(batch, KEEP_BYTES);
    pthread_mutex_lock(&box->lock);
    byte_buffer full = box->waiting;
    box->waiting = *batch;
    box->urgent = false;
    pthread_mutex_unlock(&box->lock);
    *batch = full;
}

const mail *mailbox_next(const byte_buffer *batch, const mail *previous) {
    size_t at = previous ? (const uint8_t *)previous - batch->bytes + stride(previous->size) : 0;
    return at < batch->size ? (const mail *)(batch->bytes + at) : NULL;
}

void mailbox_keep(byte_buffer *batch, const mail *letter) {
    memcpy(memory_extend(batch, stride(letter->size)), letter, sizeof *letter + letter->size);
}

courier courier_create(mailbox *boxes, size_t count) {
    return (courier){boxes, count, memory_zeroed(count, sizeof(struct courier_bag))};
}

void courier_free(courier *post) {
    for (size_t i = 0; i < post->count; i++)
        buffer_free(&post->bags[i].mail);
    free(post->bags);
    *post = (courier){0};
}

void *courier_add(courier *post, size_t to, mail_kind kind, channel *about, size_t size) {
    struct courier_bag *bag = &post->bags[to];
    bag->urgent |= kind != MAIL_INPUT;
    mail *added = memory_extend(&bag->mail, stride(size));
    *added = (mail){kind, size, about};
    return added->payload;
}

void courier_copy(courier *post, size_t to, mail_kind kind, channel *about, const void *payload,
                  size_t size) {
    void *copy = courier_add(post, to, kind, about, size);
    if (size)
        memcpy(copy, payload, size);
}

void courier_error(courier *post, channel *about, error_code code, const char *format, ...) {
    plain_fault *fault = courier_add(post, about->io_thread, MAIL_ERROR, about, sizeof *fault);
    fault->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
}

static void deliver(mailbox *box, const struct courier_bag *bag) {
    pthread_mutex_lock(&box->lock);
    memcpy(memory_extend(&box->waiting, bag->mail.size), bag->mail.bytes, bag->mail.size);
    // Under the lock, because the reader may close its bell as soon as it has read this mail.
    if (bag->urgent && !box->urgent) {
        box->urgent = true;
        if (box->bell)
            uv_async_send(box->bell);
        else
            pthread_cond_signal(&box->arrived);
    }
    pthread_mutex_unlock(&box->lock);
}

void courier_flush(courier *post) {
    for (size_t i = 0; i < post->count; i++) {
        struct courier_bag *bag = &post->bags[i];
        if (bag->mail.size == 0)
            continue;
        deliver(&post->boxes[i], bag);
        memory_recycle(&bag->mail, KEEP_BYTES);
        bag->urgent = false;
    }
}

void mailbox_post(mailbox *box, mail_kind kind, channel *about, const void *payload, size_t size) {
    courier post = courier_create(box, 1);
    courier_copy(&post, 0, kind, about, payload, size);
    courier_flush(&post);
    courier_free(&post);
}
