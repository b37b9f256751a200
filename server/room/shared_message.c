#include "server/room/shared_message.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

shared_message *shared_message_create(const void *bytes, size_t size) {
    shared_message *created = memory_zeroed(1, sizeof *created + size);
    atomic_init(&created->references, 1);
    created->size = size;
    memcpy(created->bytes, bytes, size);
    return created;
}

shared_message *shared_message_retain(shared_message *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void shared_message_release(shared_message *shared) {
    if (atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1)
        free(shared);
}
