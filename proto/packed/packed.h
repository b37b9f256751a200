// The packed codec: `input` and `state` as runs of bits, and every other message as in the plain
// one. docs/packed-protocol.md specifies it.
//
// Encoders append to a buffer; check its `failed` afterwards. Decoders accept any bytes at all.
#pragma once

#include "base/list.h"
#include "proto/packed/avatar_delta.h"
#include "proto/plain/plain.h"

// First bytes, which no MessagePack map has.
enum { PACKED_INPUT = 1, PACKED_STATE = 2 };

// ---- From a client

// As plain_decode_client.
const plain_fault *packed_decode_client(plain_decoder *decoder, const void *bytes, size_t size,
                                        client_message *message);

// Inputs alone, with no need of a MessagePack parser. `fault` starts as ERROR_NONE.
void packed_write_input(byte_buffer *out, const client_message *message);
void packed_read_input(const void *bytes, size_t size, client_message *message, plain_fault *fault);

// ---- From the server
//
// A state is written in pieces, so that the server encodes each avatar and object once:
//
//     packed_state_opening, packed_state_you,
//     a count, then for each avatar in order of id: packed_state_entry, and a delta or a keyframe
//     (avatar_delta.h) or the low detail (avatar_low.h),
//     a count, then each packed_state_object,
//     packed_state_closing,
//     and the tail: for each section that has anything, packed_state_section and then its entries.

typedef enum { ENTRY_DELTA, ENTRY_KEYFRAME, ENTRY_LOW } packed_entry;

// `ticks` is since the last state on this connection, or since 0.
void packed_state_opening(byte_buffer *out, uint64_t ticks);

// `exact` is NULL for a spectator. The restatement (collision/serialize.h) may be empty.
void packed_state_you(byte_buffer *out, const rig_view *rig, const exact_view *exact,
                      proto_value restatement);

// The same `rig` and `exact`. A reader that does not know of it loses no more than this and the
// tail.
void packed_state_closing(byte_buffer *out, const rig_view *rig, const exact_view *exact);

void packed_state_count(byte_buffer *out, uint64_t count);

// `gap` is from the last entry's id, or from 0.
static inline void packed_state_entry(byte_buffer *out, uint32_t gap, packed_entry kind) {
    uint8_t *byte = gap < 32 ? buffer_extend(out, 1) : NULL;
    if (byte)
        *byte = (uint8_t)(gap << 2 | kind);
    else
        packed_state_count(out, (uint64_t)gap << 2 | kind);
}

// `socket` is the name of the one that it sits in, or NULL.
void packed_state_object(byte_buffer *out, object_id id, const object_view *view,
                         const char *socket);

typedef enum {
    SECTION_TIMING = 1, // packed_state_closing writes this one whole.
    SECTION_GROUNDS,    // packed_state_ground, for avatars that the state lists, in their order.
    SECTION_OBJECTS,    // packed_state_extras, likewise for its objects.
    SECTION_LINKS,      // world_write_links
} packed_section;

// `size` is that of the entries, in bytes. For 0 it writes nothing.
void packed_state_section(byte_buffer *out, packed_section section, size_t size);

// Each writes nothing if there is nothing to say.
void packed_state_ground(byte_buffer *out, user_id user, object_id ground);
void packed_state_extras(byte_buffer *out, object_id id, const object_view *view);

// What a client remembers of its connection. Zero is a new one.
typedef struct {
    user_id id;       // These two are
    double origin[3]; // from the welcome.
    uint64_t tick;
    list baselines, next_baselines;

    // Of the last state, in scene space. The last three end with that message's memory.
    rig_view rig;
    exact_view exact;
    proto_value restatement;
    proto_value links;          // Of world_write_links, one after another.
    const object_view *objects; // Beside the state's own list.
} packed_receiver;

void packed_receiver_free(packed_receiver *receiver);

// As plain_decode_server. Every message of the connection must pass through it, and after a fault
// in a state no later one can be trusted.
const plain_fault *packed_decode_server(packed_receiver *receiver, plain_decoder *decoder,
                                        const void *bytes, size_t size, server_message *message);

// The same, but a packed state is read no further than the rig, head and feet of `you`.
// A connection that has skimmed a state can decode no later one.
const plain_fault *packed_skim_server(packed_receiver *receiver, plain_decoder *decoder,
                                      const void *bytes, size_t size, server_message *message);

// Gives memory that lasts until the next message, aligned for a double, or NULL.
typedef struct {
    void *(*allocate)(void *owner, size_t size);
    void *owner;
} packed_memory;

// The same for states alone, with no need of a MessagePack parser. `fault` starts as ERROR_NONE.
void packed_read_state(packed_receiver *receiver, const void *bytes, size_t size,
                       packed_memory memory, proto_state *state, plain_fault *fault);
void packed_skim_state(packed_receiver *receiver, const void *bytes, size_t size,
                       proto_state *state, plain_fault *fault);
