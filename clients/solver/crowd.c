#include "clients/solver/crowd.h"

#include "collision/walk/body.h"

static size_t index_of(const crowd *crowd, user_id id) {
    size_t index = 0;
    while (index < crowd->colliders.count && ((const user_id *)crowd->ids.items)[index] != id)
        index++;
    return index;
}

static bool add(crowd *crowd, user_id id) {
    size_t count = crowd->colliders.count + 1;
    if (!list_lengthen(&crowd->ids, count, sizeof id) ||
        !list_lengthen(&crowd->colliders, count, sizeof(user_collider)))
        return false;
    ((user_id *)crowd->ids.items)[count - 1] = id;
    return true;
}

bool crowd_open(crowd *crowd) {
    return add(crowd, 0);
}

bool crowd_place(crowd *crowd, const collision_world *collision, const proto_avatar *avatar) {
    const baked_scene *baked = collision->baked;
    size_t index = index_of(crowd, avatar->id);
    if (index == crowd->colliders.count && !add(crowd, avatar->id))
        return false;
    vec3 head = baked_from_world(baked, avatar->head);
    vec3 feet = baked_from_world(baked, avatar->feet);
    float height = max_f(head.y + HEAD_RADIUS - feet.y, body_min_height(&baked->walk));
    ((user_collider *)crowd->colliders.items)[index] = (user_collider){
        body_capsule(&baked->walk, feet, height), head, object_find(collision, avatar->ground)};
    return true;
}

void crowd_forget(crowd *crowd, user_id id) {
    size_t index = index_of(crowd, id);
    if (index == 0 || index == crowd->colliders.count)
        return;
    size_t last = crowd->colliders.count - 1;
    ((user_id *)crowd->ids.items)[index] = ((user_id *)crowd->ids.items)[last];
    ((user_collider *)crowd->colliders.items)[index] =
        ((user_collider *)crowd->colliders.items)[last];
    crowd->ids.count = crowd->colliders.count = last;
}

void crowd_close(crowd *crowd) {
    list_free(&crowd->ids);
    list_free(&crowd->colliders);
}

void crowd_apply(const crowd *crowd, collision_world *collision) {
    collision->users = crowd->colliders.items;
    collision->user_count = (uint32_t)crowd->colliders.count;
}
