// What a room is made of. Only the files in this folder look inside one.
#pragma once

#include "server/recording/block_builder.h"
#include "server/room/event_flood.h"
#include "server/room/saved_room.h"
#include "server/room/snapshot.h"
#include "server/storage/storage.h"

typedef struct room room;

// What the rooms of one thread share.
typedef struct {
    unsigned tick_rate, send_rate, most_users;
    unsigned shed;      // While overloaded: how many sends are left out after each one.
    unsigned ticks_due; // The next room_tick runs so many, and at least one.
    bool draining;
    double now;         // For the event log's dates.
    double date_offset; // The date when the time was 0.
    batcher *to_io;
    storage *storage;
    file_writer *recordings; // With NULL, nothing can be recorded.
    counters *counters;
    size_t connected, lost, paused; // Each room's tick adds its users, and itself.
    byte_buffer scratch;
    flood_meter floods;
} room_context;

// Who gave a command: an instructor in the room, or with no `user` a program, through the API.
typedef struct {
    user_id user;
    char name[PROTO_MAX_NAME + 1], subject[PROTO_MAX_NAME + 1]; // Either may be empty.
} command_source;

// Something that has happened in a room. It lasts as long as the listener's call.
typedef struct {
    proto_event message; // As clients are told it.
    // Any of the rest may be NULL.
    const room_member *member;    // Whom it is about.
    const room_member *unaware;   // One who is not to be told.
    const char *object_name;      // What it is about...
    const room_member *holder;    // ...and who has that in hand.
    const command_source *source; // Of the command that caused it.
} room_event;

// It may not change the room, but it may queue a command that does: see commands.h.
typedef void room_listener(room *room, const room_event *event);

// If the I/O threads still hold this many, they are behind, and a send is skipped.
enum { ROOM_SNAPSHOTS = 8 };

// Zero while no file is being written.
typedef struct {
    block_builder builder;
    uint64_t first_tick, last_tick;   // Of the header, and of the last state.
    struct capture_slot *first_slots; // The objects that the header has.
    uint32_t slot_count;
    byte_buffer grounds, extras; // For the tail of the state that is being written.
} room_capture;

struct room {
    room_context *context;
    char name[PROTO_MAX_ROOM_NAME + 1];
    room_contents contents;
    room_listener *const *listeners; // Each hears every event, in this order. NULL ends them.
    struct queued_command *commands; // That have yet to run, the oldest first.
    bool kept; // It is worth saving though nobody has joined it since it woke.
    double stepped, next_send;
    uint64_t sends;
    uint64_t first_tick;    // On this scene, if it has changed over while awake; or 0.
    double next_changeover; // After one that failed.
    snapshot *snapshots[ROOM_SNAPSHOTS];
    room_capture capture;
    recording_handle *reserving; // Until the file of a recording that waits is known to be there.
    lease *lease;
    bool paused; // The lease has run out.
    double paused_at;
};
