#include "tests/bench/bench_user.h"

void bench_user_start(bench_user *user, const collision_world *collision) {
    *user = (bench_user){.context = {.state = &user->state,
                                     .cache = &user->cache,
                                     .collision = *collision,
                                     .events = &user->events}};
    user_start(user->context, 1, false);
}

void bench_user_place(bench_user *user, vec3 feet) {
    rig *rig = &user->state.rig;
    body_place(
        &rig->body,
        &(body_space){.baked = user->context.collision.baked, .cache = &user->cache.rig.body},
        feet);
    unstuck_land(&rig->unstuck, feet);
    rig->tracked_head = feet;
}
