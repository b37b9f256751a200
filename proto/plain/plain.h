// The plain codec: one MessagePack map for each message, in both directions.
//
// Encoders append to a buffer; check its `failed` afterwards. Decoders accept any bytes at all.
#pragma once

#include "base/buffer.h"
#include "proto/fault.h"

// Memory for decoded messages. One thread uses it at a time, for any number of connections.
typedef struct plain_decoder plain_decoder;

// Returns NULL when out of memory.
plain_decoder *plain_decoder_create(void);
void plain_decoder_free(plain_decoder *decoder);

// Each returns NULL, or why the bytes are not such a message. The fault, and whatever `message`
// points to, last until the decoder's next use and for as long as `bytes` do.
//
// A decoded input meets the conditions in collision/input.h.
const plain_fault *plain_decode_client(plain_decoder *decoder, const void *bytes, size_t size,
                                       client_message *message);
const plain_fault *plain_decode_server(plain_decoder *decoder, const void *bytes, size_t size,
                                       server_message *message);

// Only what holdfast-load sends: a hello, an input or an ack.
void plain_encode_client(byte_buffer *out, const client_message *message);

void plain_encode_server(byte_buffer *out, const server_message *message);

// One entry of a welcome's `users`, and of its `objects`.
void plain_put_layers(byte_buffer *out, const proto_layers *layers);
void plain_put_user(byte_buffer *out, const proto_user *user);
void plain_put_item(byte_buffer *out, const proto_item *item);

// A state in pieces, so that the server encodes each avatar and object once for all receivers:
//
//     plain_state_opening, then the receiver's own body (a spectator has none, and 0 keys),
//     plain_state_users, then for each: plain_state_user and their body,
//     plain_state_objects, then each plain_state_object.
//
// A body is the same bytes in both places. What precedes it needs its count of keys.
static inline uint32_t plain_state_body_keys(const proto_avatar *avatar) {
    return 2U + (avatar->hands[HAND_LEFT].detail != DETAIL_UNTRACKED) +
           (avatar->hands[HAND_RIGHT].detail != DETAIL_UNTRACKED) + (avatar->ground != 0);
}
void plain_state_body(byte_buffer *out, const proto_avatar *avatar);
void plain_state_opening(byte_buffer *out, uint64_t tick, const proto_rig *rig, uint32_t body_keys);
void plain_state_users(byte_buffer *out, size_t count);
void plain_state_user(byte_buffer *out, user_id id, uint32_t body_keys);
void plain_state_objects(byte_buffer *out, size_t count);
void plain_state_object(byte_buffer *out, const proto_object *object);
