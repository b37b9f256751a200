#include "tests/bench/bench_user.h"

void visitor_start(visitor *user, collision_world all) {
    *user = (visitor){
        .context = {
            .state = &user->state, .cache = &user->cache, .all = all, .events = &user->events}};
    user_start(user->context, 1, false);
}

void visitor_place(visitor *user, vec3 feet) {
    rig *placed = &user->state.rig;
    body_place(&placed->body,
               &(body_space){.baked = user->context.all.baked, .cache = &user->cache.rig.body},
               feet);
    haven_land(&placed->refuge, feet);
    placed->tracked_head = feet;
}
