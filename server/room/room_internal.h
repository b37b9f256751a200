// What a room is made of. Only room.c and the files in this folder look inside one.
#pragma once

#include "server/recording/block_builder.h"
#include "server/room/flood.h"
#include "server/room/saved_room.h"
#include "server/room/snapshot.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/metrics.h"

typedef struct room room;

// What the rooms of one thread share.
typedef struct {
    unsigned tick_rate, send_rate, most_users;
    unsigned shed; // While overloaded: how many sends are left out after each one.
    bool draining;
    double now;         // For the log's dates.
    double date_offset; // The date when the time was 0.
    batcher *to_io;
    batcher *to_clerk;           // With NULL, no log is kept and no API request may come.
    recording_queue *recordings; // With NULL, nothing can be recorded.
    counters *own;
    size_t connected, lost, paused; // Each room's tick adds its users, and itself.
    byte_buffer scratch;
    flood_meter floods;
} room_context;

// If the I/O threads still hold this many, they are behind, and a send is skipped.
enum { ROOM_SNAPSHOTS = 8 };

// Zero while no file is being written.
typedef struct {
    block_builder builder;
    uint64_t first_tick, last_tick;   // Of the header, and of the last state.
    struct capture_slot *first_slots; // The objects that the header has.
    uint32_t slot_count;
} room_capture;

struct room {
    room_context *context;
    char name[PROTO_MAX_ROOM_NAME + 1];
    room_state state;
    bool kept; // It is worth saving though nobody has joined it since it woke.
    double stepped, next_send;
    uint64_t sends;
    snapshot *snapshots[ROOM_SNAPSHOTS];
    room_capture capture;
    recording_handle *reserving; // Until the file of a recording that waits is known to be there.

    // In a cluster.
    const lease *held;
    bool paused;
    double paused_at;
    byte_buffer unsaved_events; // Packed entries, which go to Redis with the next record.
};
