// One room: its world, who is in it, and everything that they are sent.
//
// A room belongs to one room thread. It knows no socket and no clock: time is an argument, and what
// it has to say goes to a courier.
#pragma once

#include "server/catalog.h"
#include "server/mailbox.h"

typedef struct room room;

// What the rooms of one thread share.
typedef struct {
    unsigned tick_rate, send_rate;
    unsigned shed; // While overloaded: how many sends are left out after each one.
    courier *to_io;
    byte_buffer scratch;
} room_context;

// Returns NULL when out of memory. The context and the scene must outlive the room.
room *room_create(room_context *context, const char *name, const catalog_entry *setting);

// No channel may still have a user in it.
void room_free(room *place);

const char *room_name(const room *place);

// Gives the channel a new user, or the one that it resumes, and a `welcome`; or a fatal error.
void room_join(room *place, channel *link, const join_mail *request, double now);

// Acts on any other mail for a channel that has a user.
void room_deliver(const mail *letter, double now);

// Steps the world to `now`, and sends its events and, when one is due, a state. Returns false once
// the room has fallen asleep: it is empty and at rest, and needs no tick before the next join.
bool room_tick(room *place, double now);

// Whether any object has ever moved or been held, so that there is something to remember.
bool room_touched(const room *place);
