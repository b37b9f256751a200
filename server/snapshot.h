// One send of a room, encoded once for all of its receivers.
//
// The room thread fills a snapshot and hands references to the I/O threads. Each of those cuts a
// receiver's state out of it at the moment that the receiver can be written to, so a state is never
// older than the newest snapshot, and what a receiver skipped costs nothing.
#pragma once

#include "proto/buffer.h"
#include "proto/messages.h"
#include "scene/world.h"

typedef struct snapshot snapshot;

// A new snapshot has one reference. Any thread may release one; the last release frees it.
snapshot *snapshot_create(void);
snapshot *snapshot_retain(snapshot *shared);
void snapshot_release(snapshot *shared);

// True while anyone but the caller has a reference. Only an unshared snapshot may be filled.
bool snapshot_shared(const snapshot *shared);

// Filling: begin, add each user, then add the objects. `loaded` is the world's scene.
void snapshot_begin(snapshot *filled, const world *source, const scene *loaded);

// Returns the user's seat, which names them as a receiver.
size_t snapshot_add_user(snapshot *filled, uint32_t user, bool has_body);

// Adds the objects that have news for a receiver whose last state had the tick `since`. For 0,
// which stands for no state yet, that is all of them.
void snapshot_add_objects(snapshot *filled, uint64_t since);

uint64_t snapshot_tick(const snapshot *shared);

// Appends the state for one seat. `since` is no older than what snapshot_add_objects was given.
void snapshot_write_state(const snapshot *shared, size_t seat, uint64_t since, byte_buffer *out);

// An object as it is now, in world space.
proto_object snapshot_object(const world *source, const scene *loaded, uint32_t id);
