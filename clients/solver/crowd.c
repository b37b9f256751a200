#include "clients/solver/crowd.h"

#include "collision/walk/body.h"

static size_t index_of(const crowd *users, user_id id) {
    size_t index = 0;
    while (index < users->presences.count && ((const user_id *)users->ids.items)[index] != id)
        index++;
    return index;
}

static bool add(crowd *users, user_id id) {
    size_t count = users->presences.count + 1;
    if (!list_lengthen(&users->ids, count, sizeof id) ||
        !list_lengthen(&users->presences, count, sizeof(presence)))
        return false;
    ((user_id *)users->ids.items)[count - 1] = id;
    return true;
}

bool crowd_open(crowd *users) {
    return add(users, 0);
}

bool crowd_place(crowd *users, const baked_scene *baked, const proto_avatar *avatar) {
    size_t index = index_of(users, avatar->id);
    if (index == users->presences.count && !add(users, avatar->id))
        return false;
    vec3 head = baked_from_world(baked, avatar->head);
    vec3 feet = baked_from_world(baked, avatar->feet);
    float height = max_f(head.y + HEAD_RADIUS - feet.y, body_min_height(&baked->walk));
    ((presence *)users->presences.items)[index] =
        (presence){body_capsule(&baked->walk, feet, height), head, 0};
    return true;
}

void crowd_forget(crowd *users, user_id id) {
    size_t index = index_of(users, id);
    if (index == 0 || index == users->presences.count)
        return;
    size_t last = users->presences.count - 1;
    ((user_id *)users->ids.items)[index] = ((user_id *)users->ids.items)[last];
    ((presence *)users->presences.items)[index] = ((presence *)users->presences.items)[last];
    users->ids.count = users->presences.count = last;
}

void crowd_close(crowd *users) {
    list_free(&users->ids);
    list_free(&users->presences);
}

void crowd_apply(const crowd *users, collision_world *all) {
    all->users = users->presences.items;
    all->user_count = (uint32_t)users->presences.count;
}
