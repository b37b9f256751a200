#include "world/migration.h"

#include <string.h>

#include "collision/object/object_sweep.h"
#include "collision/serialize.h"
#include "world/users.h"

// A spawned object may get another slot, so the one that is held goes by its id. The next step
// finds the rest again.
static void forget_slots(hand *hand, collision_world collision) {
    hand->holding = (object_slot)object_id_of(collision, hand->holding);
    hand->waiting = hand->spared = 0;
    hand->proxy = (proxy){.form = hand->proxy.form};
    hand->tracker.history = (pose_history){0};
}

size_t migration_write_grasp(const world *world, user_id user,
                             uint8_t bytes[MIGRATION_MOST_BYTES]) {
    const user_state *holder = &users_find(world, user)->user->state;
    if (!holder->hands[HAND_LEFT].holding && !holder->hands[HAND_RIGHT].holding)
        return 0;
    user_state copy = *holder;
    copy.seq = copy.rig.body.bump.touching = 0;
    for (hand *used = copy.hands; used < copy.hands + HAND_SIDES; used++) {
        if (used->holding)
            forget_slots(used, world->objects.collision);
        else
            *used = (hand){0};
    }
    serial_stream stream = serial_writing(bytes, MIGRATION_MOST_BYTES);
    serialize_count(&stream, &(uint32_t){SERIALIZE_FORMAT}, UINT32_MAX);
    serialize_user(&stream, &copy);
    return stream.at;
}

static bool find_slot(hand *hand, collision_world collision) {
    if (!hand->holding)
        return true;
    hand->holding = object_find(collision, (object_id)hand->holding);
    const object_state *object = hand->holding ? object_at(collision, hand->holding) : NULL;
    return object && !object->holder && !object->locked && !object->socket;
}

// The world was restored with nothing held, so one that was wedged has been shifted free to fall.
static void put_in_hand(collision_world collision, const hand *leader) {
    object_state *object = object_at(collision, leader->holding);
    pose held = pose_compose(leader->proxy.form.palm, leader->in_palm);
    if (object_travel(collision, leader->holding, object->pose, held) < OBJECT_MESH_ERROR)
        return;
    object_move(collision, leader->holding, held);
    object->overlap = object_overlap(collision, leader->holding, held, &(grid_cache){0});
}

bool migration_read_grasp(world *world, user_id user, const uint8_t *bytes, size_t size) {
    world_objects *objects = &world->objects;
    user_state read = {0};
    serial_stream stream = serial_reading(bytes, size);
    uint32_t format = 0;
    serialize_count(&stream, &format, UINT32_MAX);
    if (format < 1 || format > SERIALIZE_FORMAT)
        return false;
    stream.first_format = format == 1;
    serialize_user(&stream, &read);
    if (stream.at != size || read.id != user ||
        !find_slot(&read.hands[HAND_LEFT], objects->collision) ||
        !find_slot(&read.hands[HAND_RIGHT], objects->collision))
        return false;
    users_find(world, user)->user->state = read;
    users_find(world, user)->user->in_transit = true;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot slot = read.hands[side].holding;
        if (!slot)
            continue;
        object_state *object = object_at(objects->collision, slot);
        object->holder = user;
        object->hands |= 1U << side;
        if (read.hands[side].carrying && !object->joint)
            put_in_hand(objects->collision, &read.hands[side]);
        dynamics_take(objects->dynamics, slot);
        objects_mark_changed(objects, slot);
    }
    return true;
}

bool migration_in_zones(const world *world, user_id user) {
    return memcmp(&users_find(world, user)->user->zones, &(zone_marks){0}, sizeof(zone_marks)) != 0;
}

void migration_find_zones(world *world, user_id user) {
    size_t events = world->objects.events.count;
    users_find_zones(world, users_find(world, user));
    world->objects.events.count = events;
}
