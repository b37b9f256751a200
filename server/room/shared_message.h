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
} parcel;

// A copy of the bytes, with one reference. Any thread may release one; the last release frees it.
parcel *parcel_create(const void *bytes, size_t size);
parcel *parcel_retain(parcel *shared);
void parcel_release(parcel *shared);
