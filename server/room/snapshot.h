// One send of a room, encoded once for all of its receivers.
//
// The room thread fills a snapshot and hands references to the I/O threads. Each of those cuts a
// receiver's state out of it (viewer.h) at the moment that the receiver can be written to, so a
// state is never older than the newest snapshot, and what a receiver skipped costs nothing.
#pragma once

#include <stdatomic.h>

#include "base/list.h"
#include "proto/packed/packed.h"
#include "server/session/interest.h"
#include "world/world.h"

typedef enum { CODEC_PLAIN, CODEC_PACKED, CODECS } codec;

// Some of a snapshot's bytes.
typedef struct {
    uint32_t start, end;
} span;

typedef struct {
    span you;         // In the receiver's codec. A plain one goes on with the body of `figure`.
    span closing;     // What a packed state ends with.
    size_t figure;    // SIZE_MAX for a spectator.
    uint32_t follows; // A user, who may have gone; or 0.
} snapshot_seat;

typedef struct {
    span full, outline; // Plain: entries of `users`. Packed: a link and an outline.
    span body;          // Plain: the end of `full`, which is also the end of the user's own `you`.
} snapshot_avatar;

typedef struct {
    uint64_t changed;
    span entry;
} snapshot_change;

// All that is encoded in one codec. It is empty if no receiver uses that.
typedef struct {
    bool wanted;
    list figures, avatars; // Side by side: figure and snapshot_avatar.
    list changes;          // snapshot_change
} snapshot_edition;

typedef struct snapshot {
    atomic_size_t references;
    const world *source; // Only while it is being filled.
    const scene *loaded;
    uint64_t tick;
    uint64_t number; // Of the room's sends.
    double time;
    byte_buffer bytes;
    list seats;
    snapshot_edition editions[CODECS];
    list keyframes; // Beside the packed figures.
} snapshot;

// A new snapshot has one reference. Any thread may release one; the last release frees it.
snapshot *snapshot_create(void);
snapshot *snapshot_retain(snapshot *shared);
void snapshot_release(snapshot *shared);

// True while anyone but the caller has a reference. Only an unshared snapshot may be filled.
bool snapshot_shared(const snapshot *shared);

// Filling: begin, set `number`, `time` and each edition's `wanted`, add each user in order of id,
// then add the objects. `loaded` is the world's scene.
void snapshot_begin(snapshot *filled, const world *source, const scene *loaded);

// Encodes a user for everyone, and moves their chain on. Returns their figure's index.
size_t snapshot_add_avatar(snapshot *filled, uint32_t user, avatar_chain *chain);

// Encodes what only the user is told. Returns the seat, which names them as a receiver. Their last
// state had the tick `since`.
size_t snapshot_add_seat(snapshot *filled, uint32_t user, uint32_t follows, codec reads,
                         size_t figure_index, uint64_t since);

// Adds the objects that have news for a receiver whose last state had the tick `since`. For 0,
// which stands for no state yet, that is all of them.
void snapshot_add_objects(snapshot *filled, uint64_t since);

static inline bool snapshot_is_news(uint64_t changed, uint64_t since) {
    return since == 0 || changed > since;
}

// Appends the keyframe of a packed figure. The first thread to need it encodes it for the rest.
void snapshot_write_keyframe(snapshot *shared, size_t figure_index, byte_buffer *out);

// The object in a slot as it is now, in world space.
proto_object snapshot_object(const world *source, const scene *loaded, uint32_t slot);
