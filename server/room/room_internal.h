// What a room is made of. Only the files in this folder look inside one.
#pragma once

#include "server/recording/block_builder.h"
#include "server/room/event_flood.h"
#include "server/room/saved_room.h"
#include "server/room/scheduling/admission.h"
#include "server/room/scheduling/time_share.h"
#include "server/room/snapshot.h"
#include "server/storage/storage.h"

typedef struct room room;

typedef enum { BUDGET_INPUTS, BUDGET_OBJECTS, BUDGET_KINDS } budget_kind;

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
    metrics *metrics;
    admission_control *admission; // With NULL, everyone is let in.
    thread_load load;
    work_clock clock;
    time_share shares[BUDGET_KINDS];
    time_turn turns[BUDGET_KINDS];  // Of the room that is being ticked.
    round_totals round, last_round; // Each room's tick adds to the first.
    double seconds_besides_inputs;  // That the last round took.
    double io_seconds; // Grows by about what each message that is sent will cost an I/O thread.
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

typedef struct {
    time_account account;
    double lag, kept_up; // Seconds lately lost, and since the last were.
    bool slowed;
    unsigned listed; // Its place in the metrics, from 1; or 0.
} room_budget;

// The objects as the last `welcome` listed them, while users are joining.
typedef struct {
    byte_buffer bytes;
    list items;    // Where each slot's is.
    uint64_t tick; // What has changed since then is encoded again.
} welcome_cache;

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
    bool changeover_waits;  // Among the room's requests.
    unsigned shed;          // The context's, if this room is part of the cause.
    room_budget budgets[BUDGET_KINDS];
    welcome_cache welcomed;
    token_bucket prompt_writes; // Of messages to everyone that do not wait for a state.
    snapshot *snapshots[ROOM_SNAPSHOTS];
    room_capture capture;
    recording_handle *reserving; // Until the file of a recording that waits is known to be there.
    lease *lease;
    bool paused; // The lease has run out.
    double paused_at;
};

// Notes what a message to so many clients will cost the I/O threads, so that the request which
// caused it can be charged.
static inline void room_note_sent(const room *room, size_t receivers, size_t bytes) {
    room->context->io_seconds += (double)receivers * (2e-7 + 1e-9 * (double)bytes);
}
