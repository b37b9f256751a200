// A user's state and the objects around them as 32-bit words, so that another machine can go on
// from them exactly.
//
// One list of fields serves both directions. It leaves out padding and whatever is not in use, so
// equal states give equal words on every target. The format is private to the solver.
#pragma once

#include "collision/user.h"

// It rises with any change to a user's words or their meaning, since a cluster stores them for
// those who hold something. Every released format stays readable.
enum { SERIALIZE_FORMAT = 2 };

// Of a user with the objects around them.
enum { SERIALIZE_MOST_OBJECTS = 48, SERIALIZE_MOST_BYTES = 24 << 10 };

// It never goes past `size`, but `at` does: that tells that the bytes were too few.
typedef struct {
    uint8_t *bytes;
    size_t size, at;
    bool reading;      // Otherwise the fields are only read, and the bytes written.
    bool first_format; // The user that is being read was stored in format 1.
} serial_stream;

static inline serial_stream serial_writing(void *bytes, size_t size) {
    return (serial_stream){.bytes = bytes, .size = size};
}

static inline serial_stream serial_reading(const void *bytes, size_t size) {
    return (serial_stream){.bytes = (uint8_t *)bytes, .size = size, .reading = true};
}

// Reading one above `most` counts as an overrun.
void serialize_count(serial_stream *stream, uint32_t *count, uint32_t most);

// When reading, what is left out keeps the value that it had.
void serialize_user(serial_stream *stream, user_state *user);

// Every object. Their count is not included: a reader has made space for them.
void serialize_objects(serial_stream *stream, const collision_world *collision);

// A slot, and the object in it.
void serialize_edit(serial_stream *stream, const collision_world *collision, object_slot *slot);

enum { LINK_JOINT = 1, LINK_UNMET = 2, LINK_FASTENED = 4 };

// How an object is attached and driven: what changes without its holder's or anyone's input, and
// that a state does not say. It is made of 32-bit numbers alone.
typedef struct {
    object_slot parent;
    uint32_t socket;
    carrier_ref carrier;
    uint32_t flags, shared_hands;
    pose mount;
    joint_drive drive;
} object_links;

object_links serialize_links_of(const object_state *object);
bool serialize_links_equal(const object_links *a, const object_links *b);
void serialize_links(serial_stream *stream, const collision_world *collision, object_slot slot,
                     object_links *links);

// It leaves the object where it is.
void serialize_set_links(const collision_world *collision, object_slot slot,
                         const object_links *links);

// A restatement: the user, and the objects that their hands may meet in the next steps.
void serialize_restatement(serial_stream *stream, user_state *user,
                           const collision_world *collision);
