// One version of the user and the objects, which inputs move on as they would on the server.
#pragma once

#include "base/list.h"
#include "collision/user.h"

typedef struct {
    user_state user;
    collision_world all;
    list objects, strips; // What `all` points to.
} draft;

// An object that is faster than this has moved on before a hand is where it was last seen, so
// hands are not stopped by it.
#define DRAFT_FLYING_SPEED 0.5F

// Makes room for the objects that `shared` counts, which may be more than before, and takes its
// scene and joints. All zero is a draft with none. Returns false when out of memory.
bool draft_fit(draft *version, collision_world shared);
void draft_close(draft *version);

// Both were fitted to the same surroundings.
void draft_copy(draft *to, const draft *from);

// all.users[0] is the user's own.
void draft_step(draft *version, user_cache *cache, const user_input *input, event_list *events);
