// Where rooms and their event logs are kept: in memory, in SQLite files, or in a cluster's Redis.
//
// A saved room is a run of bytes that only room/saved_room.h understands. A room has one for each
// scene that it has been on, and only those on the scenes that are served are found.
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "base/buffer.h"
#include "proto/fault.h"
#include "server/runtime/metrics.h"
#include "server/storage/event_log.h"
#include "server/storage/scene_catalog.h"

// One room thread's right to run a room, from its opening to its closing.
typedef struct {
    uint64_t fence;       // Higher than that of any earlier lease; 0 unless the storage is shared.
    _Atomic double until; // On clock_now's scale; INFINITY unless the storage is shared.
    atomic_bool wanted;   // Another server has asked for the room.
    atomic_bool lost;     // Another server has had the room, so what is here is out of date.
} lease;

static inline bool lease_holds(const lease *lease, double now) {
    return now < lease->until && !lease->lost;
}

typedef struct {
    char room[PROTO_MAX_ROOM_NAME + 1];
    // ERROR_TOO_MANY_ROOMS, ERROR_UNAVAILABLE or ERROR_SHUTDOWN, with no lease; or ERROR_STORAGE,
    // with a lease that serves to delete a room which cannot be read.
    error_code refusal;
    lease *lease;
    uint32_t silent_owners; // Since the last save: they may have given out ids, and saved nothing.
    byte_buffer saved;      // The listener's to free. Empty for a new room.
} opened_room;

typedef struct {
    void (*opened)(const opened_room *room, void *context);
    void *context;
} open_listener;

typedef struct {
    const char *scene; // The catalog's name.
    byte_buffer saved;
    size_t users;
    bool touched; // A room that is not may be dropped to make space.
    bool changed; // In more than its tick, since the last save. A last save always is.
} room_update;

// It lasts as long as the call that is given it.
typedef struct {
    const char *name, *scene; // The scene's is the catalog's name.
    byte_buffer saved;        // Empty if it is damaged, and perhaps unless recording is on.
    size_t users;
    bool awake; // Some server of a cluster has its lease.
} stored_room;

typedef struct {
    const char *only;  // One room's name, or empty for any.
    const char *after; // A name, or empty to begin with the first.
    size_t limit;
    void (*visit)(const stored_room *room, void *context);
    void *context;
} room_query;

static inline bool room_query_matches(const room_query *query, const char *room) {
    return strcmp(room, query->after) > 0 && (!*query->only || strcmp(room, query->only) == 0);
}

typedef struct storage storage;

struct storage {
    bool durable; // It outlasts the process, so a room that is awake is saved now and then.
    bool shared;  // Other servers use it, so rooms move between them.

    // ---- For room threads. None of these waits, and each copies what it is given.

    // Calls the listener once, from any thread and perhaps before it returns. A room that is opened
    // again after it was closed gets its last save.
    void (*open_room)(storage *storage, const char *room, open_listener listener);
    // Nobody waits for the room any more. Its listener is still called, perhaps with a refusal.
    void (*cancel_open)(storage *storage, const char *room);
    // A shared storage writes the event with the next save, so that after a crash the two agree.
    void (*add_event)(storage *storage, lease *lease, const logged_event *event);
    void (*save_room)(storage *storage, lease *lease, const room_update *update);
    // On every scene. The event log stays, and so does the lease.
    void (*delete_room)(storage *storage, lease *lease);
    void (*close_room)(storage *storage, lease *lease);

    // ---- For the API. Each waits (see completion_wait), and follows this server's earlier calls.
    // A visitor may be called on another thread meanwhile. A failure is logged, and has a fault.

    // Fails if the room's latest changes cannot be given to the other servers.
    bool (*sync_room)(storage *storage, const char *room, plain_fault *fault);
    // Its latest save, or the one on `scene` unless that is NULL. `saved` stays empty with none.
    bool (*find_room)(storage *storage, const char *room, const char *scene, byte_buffer *saved,
                      bool *awake, plain_fault *fault);
    // Visits at least the first `limit` rooms by name, in any order. Of two visits with one name,
    // the first counts. It may leave out rooms that this server has open.
    bool (*list_rooms)(storage *storage, const room_query *query, plain_fault *fault);
    bool (*read_events)(storage *storage, const event_search *search, plain_fault *fault);

    // For any thread, and does not wait. False while a shared storage is out of reach.
    bool (*is_reachable)(const storage *storage, double now);

    // Every room has been closed. It writes what is left, and returns false if any of that is lost.
    bool (*close)(storage *storage, failure *error);
};

// What each kind of storage is opened with. All of it must outlive the storage.
typedef struct {
    const catalog *scenes;
    metrics *metrics;
    const atomic_bool *draining;
    size_t max_rooms; // That the memory storage keeps, open or not.
} storage_options;

// Each of the three has its own opening function: memory_storage.h, sqlite/sqlite_storage.h and
// redis/redis_storage.h.
