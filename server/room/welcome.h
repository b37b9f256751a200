// The message that tells a user who joins or resumes how the room is now.
#pragma once

#include "server/room/room_internal.h"

// What is the same for everyone. It lasts until the room changes, and is to be freed.
proto_welcome welcome_describe(room *room);
void welcome_free(proto_welcome *welcome);

// The user is connected.
void welcome_send(room *room, const room_member *member);

// The list of objects is kept from one `welcome` to the next. These free it: at once, and if nobody
// has been welcomed for a while.
void welcome_forget(room *room);
void welcome_expire(room *room);
