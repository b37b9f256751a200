// One room: its world, who is in it, and everything that they are sent.
//
// A room belongs to one room thread. It knows no socket and no clock: time is an argument, and what
// it has to say goes to a batcher.
#pragma once

#include "server/room/room_internal.h"

// Returns NULL when out of memory. The context and the lease must outlive the room. It takes over
// the reference to the scene.
room *room_create(room_context *context, const char *name, lease *lease, const served_scene *served,
                  double now);

// The same from a saved room, on whichever of the scenes it names. Fills `error` if it returns
// NULL.
room *room_restore(room_context *context, const opened_room *opened, const catalog *scenes,
                   double now, failure *error);

// The same from contents that have been read already, which it takes over.
room *room_adopt(room_context *context, const opened_room *opened, room_contents contents,
                 double now);

// As saved_room_write.
save_summary room_save(const room *room, bool final, double now, byte_buffer *out);

// No channel may still have a user in it.
void room_free(room *room);

// Its scene's name, which lasts as long as the catalog.
const char *room_scene(const room *room);

// Whether anyone has ever been in it, or the API has asked for it.
bool room_was_used(const room *room);

#define ROOM_PAUSED "the room is paused until its server reaches Redis again"

// Whether the room may step, change and speak. It pauses the room when its lease has run out, and
// lets it go on from there when the lease is back.
bool room_is_running(room *room, double now);

// Closes any connections with `moved`.
void room_announce_move(room *room);

// Whether any room would take this as a new user. If not, the channel gets a fatal error.
bool room_may_admit(const room_context *context, channel *channel, const join_mail *request);

// Whether the request is from a user of the room, who is let back in however busy the server is.
bool room_would_resume(const room *room, const join_mail *request, double now);

// Gives the channel a new user, or the one that it resumes, and a `welcome`. Otherwise it gets a
// fatal error, and this returns false.
bool room_join(room *room, channel *channel, const join_mail *request, double now);

// Acts on any other mail for a channel that has a user.
void room_deliver(const mail *mail, double now);

// Steps the world to `now`, and sends its events and, when one is due, a state. Returns false once
// the room is empty and at rest, and so needs no tick before the next join.
bool room_tick(room *room, double now);

// In place of a tick: only counts its users.
void room_stand_still(const room *room);
