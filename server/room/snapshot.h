// One send of a room, encoded once for all of its receivers.
//
// The room thread fills a snapshot and hands references to the I/O threads. Each of those cuts a
// receiver's state out of it (session/state_encoder.h) at the moment that the receiver can be
// written to, so a state is never older than the newest snapshot, and what a receiver skipped costs
// nothing.
#pragma once

#include <stdatomic.h>

#include "base/list.h"
#include "proto/packed/packed.h"
#include "server/storage/scene_catalog.h"
#include "world/kd_tree.h"
#include "world/world.h"

// An avatar that could be sent, with what each form of it would cost in bytes.
typedef struct {
    user_id id;
    vec3 head;
    uint16_t delta, keyframe, low;
} avatar_entry;

typedef enum { CODEC_PLAIN, CODEC_PACKED, CODECS } codec;

// Some of a snapshot's bytes.
typedef struct {
    uint32_t start, end;
} span;

typedef struct {
    span you;            // In the receiver's codec. A plain one goes on with the body of `figure`.
    span closing;        // What follows the objects of a packed state.
    size_t avatar_entry; // SIZE_MAX for a spectator.
    user_id follows;     // A user, who may have gone; or 0.
} snapshot_receiver;

typedef struct {
    span full;     // Plain: an entry of `users`. Packed: a delta.
    span low;      // The same in low detail, in the encoding's `lows`.
    span body;     // Plain: the end of `full`, which is also the end of the user's own `you`.
    uint32_t keys; // Plain: of the body.
    span ground;   // Packed: for the tail.
} snapshot_avatar;

typedef struct {
    uint64_t changed;
    span entry;
} snapshot_change;

// All that is encoded in one codec. It is empty if no receiver uses that.
typedef struct {
    bool wanted;
    list entries, avatars; // Side by side: avatar_entry and snapshot_avatar.
    list changes;          // snapshot_change
    // Everyone in low detail, as a state would list them, so that any run of them is one copy.
    byte_buffer lows;
    size_t low_bytes; // The sum of the entries' `low`.
} snapshot_encoding;

enum { SNAPSHOT_FEW = 64 }; // So many avatars are quicker to look through than a tree.

typedef struct snapshot {
    atomic_size_t references;
    const world *source; // Only while it is being filled.
    const scene *scene;
    uint64_t tick;
    uint64_t first_tick; // The room's. No state from before it is of this scene.
    uint64_t number;     // Of the room's sends.
    double time;
    byte_buffer bytes;
    list receivers;
    snapshot_encoding encodings[CODECS];
    list heads;     // kd_point, numbered as the entries are; or empty, if those are few.
    list keyframes; // Beside the packed avatar entries.
    // For the tails of packed states.
    list extras, links; // snapshot_change
    bool has_grounds;
} snapshot;

// A new snapshot has one reference. Any thread may release one; the last release frees it.
snapshot *snapshot_create(void);
snapshot *snapshot_retain(snapshot *snapshot);
void snapshot_release(snapshot *snapshot);

// True while anyone but the caller has a reference. Only an unshared snapshot may be filled.
bool snapshot_shared(const snapshot *snapshot);

// Filling: begin, set `first_tick`, `number`, `time` and each encoding's `wanted`, add each user in
// order of id, then finish. `scene` is the world's scene.
void snapshot_begin(snapshot *snapshot, const world *world, const scene *scene);

// Encodes a user for everyone, and advances their baseline. Returns their index in `entries`.
size_t snapshot_add_avatar(snapshot *snapshot, user_id user, delta_baseline *baseline);

// Encodes what only the user is told. Returns their index in `receivers`. Their
// last state had the tick `since`.
size_t snapshot_add_receiver(snapshot *snapshot, user_id user, user_id follows, codec reads,
                             size_t avatar_index, uint64_t since);

// Indexes the avatars, and adds the objects that have news for a receiver whose last state had the
// tick `since`. For 0, which stands for no state yet, that is all of them.
void snapshot_finish(snapshot *snapshot, uint64_t since);

static inline bool snapshot_is_news(uint64_t changed, uint64_t since) {
    return since == 0 || changed > since;
}

// Appends the keyframe of a packed avatar entry. The first thread to need it encodes it for the
// rest.
void snapshot_write_keyframe(snapshot *snapshot, size_t avatar_index, byte_buffer *out);

// The object in a slot as it is now, in world space.
proto_object snapshot_object(const world *world, const scene *scene, object_slot slot);

// The same as `welcome` and `added` list it. It lasts until the world changes.
proto_item snapshot_item(const world *world, const served_scene *served, object_slot slot);
