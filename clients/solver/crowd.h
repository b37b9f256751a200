// Where the other users are, since a door stops at them. It is only as good as their avatars.
#pragma once

#include "base/list.h"
#include "collision/geometry/collision_world.h"
#include "proto/messages.h"

// Side by side: user_id and user_collider. The first of each is kept for the user's own.
typedef struct {
    list ids, colliders;
} crowd;

// These return false when out of memory. A crowd is all zero before it is opened.
bool crowd_open(crowd *crowd);
bool crowd_place(crowd *crowd, const collision_world *collision, const proto_avatar *avatar);

void crowd_forget(crowd *crowd, user_id id);
void crowd_close(crowd *crowd);

// Valid until the crowd next changes.
void crowd_apply(const crowd *crowd, collision_world *collision);
