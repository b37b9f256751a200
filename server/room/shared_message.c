#include "server/room/shared_message.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

parcel *parcel_create(const void *bytes, size_t size) {
    parcel *created = memory_zeroed(1, sizeof *created + size);
    atomic_init(&created->references, 1);
    created->size = size;
    memcpy(created->bytes, bytes, size);
    return created;
}

parcel *parcel_retain(parcel *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void parcel_release(parcel *shared) {
    if (atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1)
        free(shared);
}
