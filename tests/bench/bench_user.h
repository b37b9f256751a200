// One Holdfast user, stepped by user_step with no world around it.
#pragma once

#include "collision/user.h"

typedef struct {
    user_state state;
    user_cache cache;
    event_list events;
    user_context context;
} bench_user;

// Starts afresh, with empty caches, at the scene's spawn.
void bench_user_start(bench_user *user, const collision_world *collision);

// Puts the body at `feet`; the next input brings the rig there.
void bench_user_place(bench_user *user, vec3 feet);

static inline void bench_user_step(bench_user *user, const user_input *input) {
    user->events.count = 0;
    user_step(user->context, input);
}
