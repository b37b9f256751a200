// A user's state and the objects around them as 32-bit words, so that another machine can go on
// from them exactly.
//
// One list of fields serves both directions. It leaves out padding and whatever is not in use, so
// equal states give equal words on every target. The format is private to the solver.
#pragma once

#include "collision/user.h"

// It rises with any change to a user's words or their meaning, since a cluster stores them for
// those who hold something. Every released format stays readable.
enum { TRANSFER_FORMAT = 2 };

// Of a user with the objects around them.
enum { TRANSFER_MOST_OBJECTS = 48, TRANSFER_MOST_BYTES = 24 << 10 };

// It never goes past `size`, but `at` does: that tells that the bytes were too few.
typedef struct {
    uint8_t *bytes;
    size_t size, at;
    bool reading;      // Otherwise the fields are only read, and the bytes written.
    bool first_format; // The user that is being read was stored in format 1.
} transfer;

static inline transfer transfer_writing(void *bytes, size_t size) {
    return (transfer){.bytes = bytes, .size = size};
}

static inline transfer transfer_reading(const void *bytes, size_t size) {
    return (transfer){.bytes = (uint8_t *)bytes, .size = size, .reading = true};
}

// Reading one above `most` counts as an overrun.
void transfer_count(transfer *stream, uint32_t *count, uint32_t most);

// When reading, what is left out keeps the value that it had.
void transfer_user(transfer *stream, user_state *user);

// Every joint and object. Their counts are not included: a reader has made room for them.
void transfer_objects(transfer *stream, collision_world all);

// One object, with its joint.
void transfer_edit(transfer *stream, collision_world all, object_slot slot);

// A restatement: the user, and the objects that their hands may meet in the next steps.
void transfer_restatement(transfer *stream, user_state *user, collision_world all);
