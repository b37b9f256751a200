// One Holdfast user, stepped by user_step with no world around it.
#pragma once

#include "collision/user.h"

typedef struct {
    user_state state;
    user_cache cache;
    event_list events;
    user_context context;
} visitor;

// Starts afresh, with empty caches, at the scene's spawn.
void visitor_start(visitor *user, collision_world all);

// Puts the body at `feet`; the next input brings the rig there.
void visitor_place(visitor *user, vec3 feet);

static inline void visitor_step(visitor *user, const user_input *input) {
    user->events.count = 0;
    user_step(user->context, input);
}
