// A room as one run of bytes, which any store can hold: a MessagePack map with a version.
//
// It has the objects that are not where the scene puts them, the orphans, whether recording is on,
// and what it takes for the users to resume. Of their secrets it has only fingerprints.
#pragma once

#include "server/recording/id.h"
#include "server/room/changeover/orphans.h"
#include "server/room/roster.h"
#include "server/storage/scene_catalog.h"
#include "world/world.h"

// The room's state went on from a scene to another, so its saves there before this tick are spent.
typedef struct {
    uint32_t scene; // A hash of its name.
    uint64_t tick;
} departure;

// All of a room that is saved and restored.
typedef struct {
    const served_scene *served; // With a reference.
    world *world;
    roster users;
    roster absent; // From before a restart. They have no place in the world until they resume.
    room_orphans orphans;
    list departures;        // The last from each scene. It may be all zero.
    recording_id recording; // The latest, while recording is on.
    bool recording_waits;   // Its file is still empty.
} room_contents;

void room_contents_free(room_contents *contents);

typedef struct {
    double now;
    double date_offset; // The date when `now` was 0.
} save_time;

typedef struct {
    // Some object is not as the scene has it, or recording is on. A looping animation is as the
    // scene has it, wherever it has got to.
    bool touched;
    // Of all but the tick and how far such animations have got, which are not worth a write.
    uint64_t content_hash;
} save_summary;

typedef struct {
    // If not, the room goes on, and may give out ids that no later save gets to tell of; so it
    // counts a good many more as used.
    bool final;
    // The room is a cluster's, and may be running again in a moment. Its users then come back as
    // after a lost connection: still in the world, and holding what they held.
    bool moves;
} save_kind;

// Replaces the contents of `out`.
save_summary saved_room_write(const room_contents *contents, save_time time, save_kind kind,
                              byte_buffer *out);

// Fills in contents that are all zero. They are the caller's to free, also if it fails. If they
// have a scene already, the room is restored on that and not on its own, and `scenes` may be NULL.
bool saved_room_read(const byte_buffer *bytes, const catalog *scenes, save_time time,
                     room_contents *contents, failure *error);

// For a room that is about to change over to another scene, for which `kept` is its save, if any.
// A save that the room has not gone on from, since the scene was away for a time, would be
// overwritten; so what is in it joins the orphans.
void saved_room_depart(room_contents *contents, const byte_buffer *kept);

// The recording that is on, without restoring the room. None if the save cannot be read.
recording_id saved_room_recording(const byte_buffer *bytes);

// For a room that has run so many times since its save, and left no other.
void saved_room_skip_ids(room_contents *contents, uint32_t runs);

// Takes out the users whose time to resume has passed, as the room's first step would.
void saved_room_drop_expired(room_contents *contents, double now);
