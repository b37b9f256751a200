// A room going over to another scene, or to a new version of its own, with everyone still in it.
//
// The room is saved and restored on the new scene, as between two runs of the server, and its users
// are then moved across. docs/protocol.md says what each kind of client is told.
#pragma once

#include "server/room/room_internal.h"

// Call between ticks. It takes over the reference to the scene. `source` may be NULL. Returns false
// when out of memory, and the room is then as it was.
bool changeover_run(room *room, const served_scene *served, const command_source *source,
                    double now);

// The same in two halves. Between them `saved` is read into `next`, on any thread, and the room
// takes no step and no command. `error` is NULL unless that failed. The second takes over `next`.
void changeover_begin(room *room, double now, byte_buffer *saved);
bool changeover_finish(room *room, room_contents *next, const failure *error,
                       const command_source *source, double now);

// Whether changeover_follow would have anything to do.
bool changeover_is_due(const room *room, double now);

// The same as changeover_run, if the room's scene has been replaced. Returns whether it had been.
bool changeover_follow(room *room, double now);

// Puts what has become an orphan, or has come back, into the log and the event log.
void changeover_report_orphans(room *room, const command_source *source);

// The listener that forgets the orphans which an event has made moot.
room_listener changeover_forget_orphans;
