#include "clients/solver/crowd.h"

#include "collision/walk/body.h"

static size_t count_of(const crowd *users) {
    return users->presences.size / sizeof(presence);
}

static size_t index_of(const crowd *users, user_id id) {
    size_t index = 0;
    while (index < count_of(users) && ((const user_id *)users->ids.bytes)[index] != id)
        index++;
    return index;
}

static bool add(crowd *users, user_id id) {
    buffer_append(&users->ids, &id, sizeof id);
    buffer_append(&users->presences, &(presence){0}, sizeof(presence));
    return !users->ids.failed && !users->presences.failed;
}

bool crowd_open(crowd *users) {
    *users = (crowd){0};
    return add(users, 0);
}

bool crowd_place(crowd *users, const baked_scene *baked, const proto_avatar *avatar) {
    size_t index = index_of(users, avatar->id);
    if (index == count_of(users) && !add(users, avatar->id))
        return false;
    vec3 head = baked_from_world(baked, avatar->head);
    vec3 feet = baked_from_world(baked, avatar->feet);
    float height = max_f(head.y + HEAD_RADIUS - feet.y, body_min_height(&baked->walk));
    ((presence *)users->presences.bytes)[index] =
        (presence){body_capsule(&baked->walk, feet, height), head, 0};
    return true;
}

void crowd_forget(crowd *users, user_id id) {
    size_t index = index_of(users, id);
    if (index == 0 || index == count_of(users))
        return;
    size_t last = count_of(users) - 1;
    ((user_id *)users->ids.bytes)[index] = ((user_id *)users->ids.bytes)[last];
    ((presence *)users->presences.bytes)[index] = ((presence *)users->presences.bytes)[last];
    users->ids.size -= sizeof(user_id);
    users->presences.size -= sizeof(presence);
}

void crowd_close(crowd *users) {
    buffer_free(&users->ids);
    buffer_free(&users->presences);
}

void crowd_apply(const crowd *users, collision_world *all) {
    all->users = (presence *)users->presences.bytes;
    all->user_count = (uint32_t)count_of(users);
}
