// What the API can ask of rooms, wherever they are: awake on a room thread, or in storage.
//
// Each function waits for the room's thread, which only acts and copies, between two ticks. One
// that returns false has set the fault, which must start with no code.
#pragma once

#include "base/list.h"
#include "server/room/report.h"
#include "server/storage/storage.h"

typedef struct {
    mailbox *mailboxes; // Of the room threads.
    size_t count;
    storage *storage;
    const catalog *scenes;
} room_threads;

// The caller has worked for the room since its thread's processor time was `since`. A room that
// takes much of that has its next calls put off. This one does not wait.
void rooms_charge(const room_threads *threads, const char *name, double since);

// ---- These leave a room asleep

typedef struct {
    char name[PROTO_MAX_ROOM_NAME + 1];
    const char *scene; // The catalog's name.
    size_t users;
    bool awake;
    recording_id recording; // While recording is on.
    size_t order;           // In which it was found.
} listed_room;

// Appends listed_rooms by name: at least the first `limit` of those past `after`, or `only` that
// one unless it is empty.
bool rooms_list(const room_threads *threads, const char *after, const char *only, size_t limit,
                list *rooms, plain_fault *fault);

// With no `report` it only sees that the room exists, and hands its events to the storage.
bool rooms_read(const room_threads *threads, const char *name, report *report, plain_fault *fault);

// The orphans that the room has, or would have, on this scene. The caller frees the list.
bool rooms_find_orphans(const room_threads *threads, const char *name, const served_scene *served,
                        list *orphans, plain_fault *fault);

// ---- These open it

// An empty `scene` is the server's first, or whichever the room is already on.
bool rooms_create(const room_threads *threads, const char *name, const char *scene, bool *created,
                  report *report, plain_fault *fault);

// `subject` is that of the caller's token, for the event log.
bool rooms_delete(const room_threads *threads, const char *name, const char *subject,
                  plain_fault *fault);

// Has the room change over to the current version of a scene that is served.
bool rooms_change_scene(const room_threads *threads, const char *name, const char *subject,
                        const char *scene, report *report, plain_fault *fault);

typedef struct {
    report about; // The room after a reset, or else any object or user that was named and is left.
    recording_id recording_before, recording_after;
} command_report;

// Runs the commands in turn, as far as the first that is refused.
bool rooms_command(const room_threads *threads, const char *name, const char *subject,
                   const proto_command *commands, size_t count, command_report *report,
                   plain_fault *fault);
