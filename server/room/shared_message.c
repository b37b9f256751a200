#include "server/room/mail.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

shared_message *shared_message_create(const void *bytes, size_t size) {
    shared_message *message = memory_zeroed(1, sizeof *message + size);
    atomic_init(&message->references, 1);
    message->size = size;
    memcpy(message->bytes, bytes, size);
    return message;
}

shared_message *shared_message_retain(shared_message *message) {
    atomic_fetch_add_explicit(&message->references, 1, memory_order_relaxed);
    return message;
}

void shared_message_release(shared_message *message) {
    if (atomic_fetch_sub_explicit(&message->references, 1, memory_order_acq_rel) == 1)
        free(message);
}
