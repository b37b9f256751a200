// One encoded message that all of its receivers share, so that a room's size does not multiply the
// memory and the copying that an event or a relayed message takes.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    atomic_size_t references;
    size_t size;
    uint8_t bytes[];
} shared_message;

// A copy of the bytes, with one reference. Any thread may release one; the last release frees it.
shared_message *shared_message_create(const void *bytes, size_t size);
shared_message *shared_message_retain(shared_message *message);
void shared_message_release(shared_message *message);
