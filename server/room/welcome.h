// The message that tells a user who joins or resumes how the room is now.
#pragma once

#include "server/room/inside.h"

// The user has a link. `resume` is their secret.
void welcome_send(room *place, const member *user, const char *resume);
